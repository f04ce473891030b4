/* The order in which people expect values. */
#include "common/order.h"

#include "common/number.h"
#include "common/text.h"

#include <math.h>

#define EARLY "[-.~]?(?:rc|alpha|beta|pre|dev)"
#define ANY_CASE (G_REGEX_CASELESS | G_REGEX_RAW)

/* Nobody writes decimals as 1.9 and 1.10, but some write 0.5 and 0.10. */
bool texts_are_versions(const char *key, const GPtrArray *texts) {
    if (g_regex_match(text_regex("(?<!con|in)version$|(^|[._ ])(ver|release)$", ANY_CASE), key, 0,
                      NULL))
        return true;
    bool has_tens = false, has_units = false, has_nine = false, has_whole = false;
    for (guint i = 0; i < texts->len; i++) {
        const char *text = texts->pdata[i], *dot = strchr(text, '.');
        if (!dot)
            continue;
        const char *minor = dot + 1;
        if (!g_regex_match(text_regex("^\\d+(\\.(0|[1-9]\\d?))+$", ANY_CASE), text, 0, NULL))
            return false;
        const bool is_ten = g_str_equal(minor, "10") || g_str_equal(minor, "20");
        if (strchr(minor, '.'))
            return true;
        has_tens |= is_ten;
        has_whole |= is_ten && *text != '0';
        has_units |= !minor[1];
        has_nine |= g_str_equal(minor, "9") || g_str_equal(minor, "1");
    }
    return has_tens && (has_whole ? has_units : has_nine);
}

static bool is_early(const char *rest) {
    return g_regex_match(text_regex("^" EARLY, ANY_CASE), rest, 0, NULL);
}

/* In a name, a number with a point is a version, but not in tol0.25 or in alpha=1.25. */
static bool is_decimal(const char *start, const char *number) {
    const char *before = number > start ? number - 1 : " ";
    const char *end = number + strspn(number, G_CSET_DIGITS);
    return *end == '.' && end[1 + strspn(end + 1, G_CSET_DIGITS)] != '.' &&
           (*before == '=' || (*number == '0' && !strchr(".vV", *before)));
}

static int compare_names(const char *one, const char *other, bool are_versions) {
    for (const char *a = one, *b = other;;) {
        if (g_ascii_isdigit(*a) && g_ascii_isdigit(*b)) {
            const bool are_decimal = !are_versions && is_decimal(one, a) && is_decimal(other, b);
            char *after_a = NULL, *after_b = NULL;
            const double x = are_decimal ? g_ascii_strtod(a, &after_a)
                                         : (double)g_ascii_strtoull(a, &after_a, 10);
            const double y = are_decimal ? g_ascii_strtod(b, &after_b)
                                         : (double)g_ascii_strtoull(b, &after_b, 10);
            if (x != y)
                return x < y ? -1 : 1;
            a = after_a;
            b = after_b;
            if (is_early(a) != is_early(b))
                return is_early(a) ? -1 : 1;
            /* v1.9.csv comes before v1.9.1.csv. */
            const bool a_goes_on = *a == '.' && g_ascii_isdigit(a[1]);
            if (a_goes_on != (*b == '.' && g_ascii_isdigit(b[1])))
                return a_goes_on ? 1 : -1;
        } else if (*a != *b || !*a) {
            return (guchar)*a - (guchar)*b;
        } else {
            a++;
            b++;
        }
    }
}

int version_compare(const char *one, const char *other) {
    return compare_names(one, other, true);
}

/* The name up to the end of its first word with a number, without digits. The rest of that word
 * keeps 64K apart from 1M, and the hashes of commits from each other. A date that starts with the
 * day is no number. */
static char *family_of(const char *name) {
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(text_regex("^(\\D*+)(?!\\d\\d?[-/.]\\d\\d?[-/.]\\d{4})"
                                  "\\d+(?:\\.\\d+)*(?:" EARLY "|([a-z0-9]*))",
                                  ANY_CASE),
                       name, 0, &match))
        return g_strdup(name);
    g_autofree char *word = g_match_info_expand_references(match, "\\1\n\\2", NULL);
    g_auto(GStrv) pieces = g_strsplit_set(word, G_CSET_DIGITS, -1);
    return g_strjoinv("", pieces);
}

bool names_are_numbered_alike(const char *one, const char *other) {
    g_autofree char *first = family_of(one), *second = family_of(other);
    return g_str_equal(first, second);
}

struct placed_text {
    const char *text;
    double number; /* infinite for a name, and for none */
    guint family;  /* of a name: the place of the first that is numbered alike */
};

struct placed_texts {
    struct placed_text *all;
    bool are_versions;
};

static int by_place(const void *left, const void *right, void *data) {
    const struct placed_texts *texts = data;
    const struct placed_text *a = &texts->all[*(const guint *)left];
    const struct placed_text *b = &texts->all[*(const guint *)right];
    if (a->number != INFINITY || b->number != INFINITY)
        return (a->number > b->number) - (a->number < b->number);
    if (a->family != b->family)
        return a->family < b->family ? -1 : 1;
    return compare_names(a->text, b->text, texts->are_versions);
}

GArray *natural_order(const GPtrArray *texts, bool are_versions) {
    g_autofree struct placed_text *all = g_new(struct placed_text, texts->len);
    g_autoptr(GHashTable) families = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GArray *places = g_array_sized_new(false, false, sizeof(guint), texts->len);
    for (guint i = 0; i < texts->len; i++) {
        const char *text = texts->pdata[i];
        all[i] = (struct placed_text){text, -INFINITY, i};
        g_array_append_val(places, i);
        if (!text || (!are_versions && number_parse_real(text, &all[i].number)))
            continue;
        char *family = family_of(text);
        void *first = NULL;
        if (!g_hash_table_lookup_extended(families, family, NULL, &first))
            first = GUINT_TO_POINTER(i);
        g_hash_table_insert(families, family, first);
        all[i] = (struct placed_text){text, INFINITY, GPOINTER_TO_UINT(first)};
    }
    g_array_sort_with_data(places, by_place, &(struct placed_texts){all, are_versions});
    return places;
}
