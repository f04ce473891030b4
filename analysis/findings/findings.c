/* Applies the rules, and ranks what they find. */
#include "analysis/findings/findings.h"

#include "analysis/study/axes.h"
#include "common/format.h"

#include <math.h>

/* ---- What the rules have in common ---- */

/* Without an interval, a smaller gain may well be noise. */
static const double LARGE_GAIN = 1.1;

struct estimate entry_gain(const struct entry *entry, const struct entry *other,
                           size_t comparisons) {
    if (isnan(entry_cost(entry) + entry_cost(other)))
        return NO_ESTIMATE;
    return entry_cost_ratio(other, entry, comparisons).value;
}

bool gain_is_clear(struct estimate gain) {
    return isnan(gain.low) ? gain.median > LARGE_GAIN
                           : ratio_verdict(ratio_inverse(gain), 0, 0) == VERDICT_FASTER;
}

static struct number_text with_interval(struct number_text median, struct number_text low,
                                        struct number_text high) {
    struct number_text whole = median;
    if (*low.text && *high.text && !g_str_equal(low.text, high.text))
        g_snprintf(whole.text, sizeof whole.text, "%s (%s to %s)", median.text, low.text,
                   high.text);
    return whole;
}

struct number_text gain_text(struct estimate gain) {
    return with_interval(format_factor(gain.median), format_number(gain.low),
                         format_number(gain.high));
}

const char *gain_words(const struct view *view) {
    return view_is_time(view)                      ? "as fast as"
           : view->metric->better == BETTER_HIGHER ? "as high as"
                                                   : "lower than";
}

struct number_text share_text(struct estimate share) {
    return with_interval(format_percent(share.median), format_percent(share.low),
                         format_percent(share.high));
}

struct number_text value_text(const struct entry *entry) {
    return format_value(entry->value.median, entry->view->metric->unit);
}

struct cell value_cell(const struct entry *entry) {
    return cell_estimate(CELL_QUANTITY, entry->value, entry->view->metric->unit);
}

const char *view_subject(const struct view *view) {
    return *view->metric->label ? view->metric->label : view->metric->name;
}

const char *interned(char *text) {
    g_autofree char *owned = text;
    return g_intern_string(owned);
}

const char *method_name(const struct finder *finder, const struct entry *entry, const char *but) {
    g_autoptr(GPtrArray) keys = g_ptr_array_copy(finder->method_keys, NULL, NULL);
    names_remove(keys, but);
    const char *name = interned(entry_name(entry, keys));
    return *name ? name : interned(entry_title_but(entry, but));
}

const struct entry *entries_best(const GPtrArray *entries, const struct entry *but) {
    const struct entry *best = NULL;
    for (guint i = 0; i < entries->len; i++)
        if (entries->pdata[i] != but && (!best || entry_beats(entries->pdata[i], best)))
            best = entries->pdata[i];
    return best;
}

/* ---- Writing a finding ---- */

void finding_say(struct finder *finder, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(finder->text, format, arguments);
    va_end(arguments);
    if (finder->needs_capital)
        finder->text->str[0] = g_ascii_toupper(finder->text->str[0]);
    finder->needs_capital = false;
}

void finding_say_place(struct finder *finder, const struct entry *entry) {
    g_autoptr(GPtrArray) keys = view_swept_but(entry->view, entry->section->processors);
    g_autofree char *name = entry_name(entry, keys);
    finding_say(finder, "At %.0f %s%s%s%s, ", entry->cores,
                processors_word(entry->section, entry->cores), *name ? " (" : "", name,
                *name ? ")" : "");
}

void finding_say_series(struct finder *finder, const GPtrArray *series, const char *along) {
    g_autoptr(GPtrArray) keys = view_swept_but(entries_last(series)->view, along);
    g_autofree char *name = entry_name(entries_last(series), keys);
    if (*name)
        finding_say(finder, "For %s, ", name);
    finder->needs_capital = !*name;
}

void finding_figure_of(struct finder *finder, const char *of, const char *name, struct cell cell) {
    cell.text = g_intern_string(cell.text);
    const struct figure figure = {g_intern_string(name), g_intern_string(of), cell};
    if (cell.kind != CELL_EMPTY)
        g_array_append_val(finder->figures, figure);
}

void finding_figure(struct finder *finder, const char *name, struct cell cell) {
    finding_figure_of(finder, NULL, name, cell);
}

static char *chart_name(const struct section *section, const struct support *support) {
    if (!support->chart)
        return NULL;
    g_autofree char *subject = name_to_slug(support->chart);
    g_autofree char *axis = support->along ? name_to_slug(key_short_name(support->along)) : NULL;
    return g_strjoin("-", section->slug, subject, axis, NULL);
}

static GPtrArray *entries_behind(const struct support *support) {
    GPtrArray *entries = g_ptr_array_new();
    for (guint i = 0; support->entries && i < support->entries->len; i++)
        g_ptr_array_add(entries, support->entries->pdata[i]);
    if (support->subject)
        g_ptr_array_add(entries, (gpointer)support->subject);
    if (support->other)
        g_ptr_array_add(entries, (gpointer)support->other);
    return entries;
}

/* A rule's second finding ranks after every rule's first, and so on. One that is not sure waits one
 * such turn. */
void finding_end(struct finder *finder, struct support support) {
    GPtrArray *entries = entries_behind(&support);
    char *doubts = entries_doubts(entries, support.is_paired);
    const bool has_one_sample = support.subject && support.subject->point->rounds < 2;
    const int turn = finder->count++ + (support.lacks_interval || has_one_sample || *doubts);
    const struct finding finding = {.kind = finder->kind,
                                    .section = finder->section,
                                    .subject = support.subject,
                                    .other = support.other,
                                    .entries = entries,
                                    .figures = g_array_copy(finder->figures),
                                    .text = g_strdup(finder->text->str),
                                    .chart = chart_name(finder->section, &support),
                                    .doubts = doubts,
                                    .lacks_interval = support.lacks_interval,
                                    .is_paired = support.is_paired,
                                    .is_minor = support.is_minor,
                                    .rank = (int)finder->kind + FINDING_KINDS * turn};
    g_ptr_array_add(finder->findings, g_memdup2(&finding, sizeof finding));
    finder->has_major |= !support.is_minor;
    g_string_truncate(finder->text, 0);
    g_array_set_size(finder->figures, 0);
}

static void finding_destroy(struct finding *finding) {
    g_ptr_array_unref(finding->entries);
    g_array_unref(finding->figures);
    g_free(finding->text);
    g_free(finding->chart);
    g_free(finding->doubts);
    g_free(finding);
}

/* ---- Applying and ranking ---- */

static void choose_problem(struct finder *finder) {
    const struct view *view = finder->view;
    for (guint k = 0; k < view->swept->len; k++) {
        char *name = view->swept->pdata[k];
        const enum role role = section_key(view->section, name)->role;
        const bool method = role == ROLE_METHOD || role == ROLE_RESOURCE;
        g_ptr_array_add(method ? finder->method_keys : finder->problem_keys, name);
    }
    g_autoptr(GPtrArray) problems = entries_split(view->measured, finder->problem_keys);
    guint chosen = problems->len - 1;
    for (guint i = 0; i < problems->len; i++)
        if (((const GPtrArray *)problems->pdata[i])->len > 1)
            chosen = i;
    g_ptr_array_extend(finder->rivals, problems->pdata[chosen], NULL, NULL);
    g_autofree char *name = entry_name(entries_first(finder->rivals), finder->problem_keys);
    finder->where = *name ? interned(g_strdup_printf("At %s, the", name)) : "The";
}

#define RULE_ENTRY(kind, find) [kind] = (find),

static void apply_rules(const struct section *section, GPtrArray *findings) {
    static void (*const rules[])(struct finder *) = {RULES(RULE_ENTRY)};
    g_autoptr(GPtrArray) problem_keys = g_ptr_array_new(), method_keys = g_ptr_array_new();
    g_autoptr(GPtrArray) rivals = g_ptr_array_new();
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GArray) figures = g_array_new(false, false, sizeof(struct figure));
    struct finder finder = {section,
                            section->objective,
                            problem_keys,
                            method_keys,
                            rivals,
                            .kind = FINDING_NO_DATA,
                            .text = text,
                            .figures = figures,
                            .findings = findings};
    if (!finder.view->measured->len) {
        finding_say(&finder, "No point has a value for the %s.", metric_title(finder.view->metric));
        finding_end(&finder, (struct support){0});
        return;
    }
    choose_problem(&finder);
    while (++finder.kind < FINDING_KINDS) {
        finder.count = 0;
        rules[finder.kind](&finder);
    }
}

/* A remark about no point, such as that there are too few sizes, is made for one section only. */
static void drop_repeated_remarks(GPtrArray *findings) {
    g_autoptr(GHashTable) said = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < findings->len; i++) {
        const struct finding *finding = findings->pdata[i];
        if (!finding->entries->len && !finding->chart && g_hash_table_contains(said, finding->text))
            g_ptr_array_remove_index(findings, i--);
        else
            g_hash_table_add(said, finding->text);
    }
}

static int by_rank(const void *left, const void *right) {
    const struct finding *a = *(struct finding *const *)left, *b = *(struct finding *const *)right;
    if (a->leads != b->leads)
        return b->leads - a->leads;
    return a->is_minor != b->is_minor ? a->is_minor - b->is_minor : a->rank - b->rank;
}

/* Five sections that each have a winner should not crowd out all else. */
static void choose_leading(const GPtrArray *findings) {
    int leading[FINDING_KINDS] = {0};
    for (int chosen = 0; chosen < MOST_LEADING_FINDINGS; chosen++) {
        struct finding *next = NULL;
        int least = G_MAXINT;
        for (guint i = 0; i < findings->len; i++) {
            struct finding *finding = findings->pdata[i];
            const int rank = finding->rank + FINDING_KINDS * leading[finding->kind];
            if (!finding->leads && !finding->is_minor && rank < least) {
                next = finding;
                least = rank;
            }
        }
        if (!next)
            return;
        next->leads = true;
        leading[next->kind]++;
    }
}

GPtrArray *findings_of(const struct study *study) {
    GPtrArray *findings = g_ptr_array_new_with_free_func((GDestroyNotify)finding_destroy);
    for (guint s = 0; s < MIN(study->sections->len, MOST_SECTIONS); s++)
        apply_rules(study->sections->pdata[s], findings);
    drop_repeated_remarks(findings);
    choose_leading(findings);
    g_ptr_array_sort(findings, by_rank);
    return findings;
}
