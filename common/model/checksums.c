/* Whether the points of each problem gave one answer. */
#include "common/model/checksums.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "common/model/groups.h"
#include "common/number.h"
#include "common/text.h"

/* ---- Comparing answers ---- */

struct answer {
    const struct point *point;
    const char *text;
    double number; /* NaN if it is none */
};

/* Some answers, by the two that lie furthest apart. */
struct extremes {
    struct answer low, high;
};

static struct answer answer_of(const struct point *point, const char *text) {
    double number = NAN;
    return (struct answer){point, text, number_parse_real(text, &number) ? number : NAN};
}

static void widen(struct extremes *extremes, struct answer answer) {
    if (!extremes->low.text)
        extremes->low = extremes->high = answer;
    const bool is_other = strcmp(answer.text, extremes->low.text) != 0;
    const bool is_first_other = is_other && strcmp(extremes->low.text, extremes->high.text) == 0;
    if (answer.number < extremes->low.number)
        extremes->low = answer;
    else if (answer.number > extremes->high.number || is_first_other ||
             (is_other && isnan(answer.number)))
        extremes->high = answer;
}

static void widen_by_point(struct extremes *extremes, const struct point *point) {
    for (guint i = 0; i < point->launches->len; i++) {
        const struct launch *launch = point->launches->pdata[i];
        if (launch->status == STATUS_OK && launch->checksum)
            widen(extremes, answer_of(point, launch->checksum));
    }
}

static bool agree(const struct extremes *extremes, double tolerance) {
    const double low = extremes->low.number, high = extremes->high.number;
    return strcmp(extremes->low.text, extremes->high.text) == 0 ||
           fabs(high - low) <= tolerance * fmax(fabs(low), fabs(high));
}

bool checksums_agree(const char *a, const char *b, double tolerance) {
    return agree(&(struct extremes){answer_of(NULL, a), answer_of(NULL, b)}, tolerance);
}

const char *point_checksum(const struct point *point) {
    for (guint i = 0; i < point->launches->len; i++) {
        const struct launch *launch = point->launches->pdata[i];
        if (launch->status == STATUS_OK && launch->checksum)
            return launch->checksum;
    }
    return NULL;
}

/* ---- One problem whose program lies at another path on each machine ---- */

/* A key's value without what only says where the program lies; NULL if that is all it says. In a
 * command, the first word and every absolute path lose their folders. */
static char *without_folders(const char *key, const char *value) {
    if (strcmp(key, "env.PATH") == 0 || strcmp(key, "env.LD_LIBRARY_PATH") == 0 ||
        (strcmp(key, KEY_NAME(workdir)) == 0 && (*value == '/' || *value == '~')))
        return NULL;
    if (strcmp(key, KEY_NAME(command)) != 0 && strcmp(key, KEY_NAME(workload)) != 0)
        return g_strdup(value);
    const GRegex *folders =
        text_regex("^[^\\s'\"]*/|(?<=^\"|^')[^'\"]*/|(?<=[\\s'\"])[/~]([^\\s'\"]*/)?", G_REGEX_RAW);
    return g_regex_replace_literal(folders, value, -1, 0, "", 0, NULL);
}

bool key_is_relocated(const char *key, const char *here, const char *there) {
    g_autofree char *first = without_folders(key, here), *second = without_folders(key, there);
    return g_strcmp0(first, second) == 0;
}

/* A point, and the label of a source for which it speaks. */
struct witness {
    const struct point *point;
    guint source;
    struct check *check;
};

static bool name_label(GString *name, const void *item, G_GNUC_UNUSED const void *context) {
    const struct witness *witness = item;
    group_name_add(name, number_count(witness->source).text, witness->point->keys.label);
    return true;
}

static bool name_problem(GString *name, const void *item, G_GNUC_UNUSED const void *context) {
    g_string_append(name, ((const struct witness *)item)->check->problem);
    return true;
}

/* The items are the witnesses of a problem, which go by the first of them. */
static bool name_without_folders(GString *name, const void *item,
                                 G_GNUC_UNUSED const void *context) {
    const struct point *point =
        ((const struct witness *)((const GPtrArray *)item)->pdata[0])->point;
    if (!point->experiment || !point_runs_users_program(point))
        return false;
    /* Nobody asked for the points of a foreign file. */
    struct key_set problem = record_size(point->request) ? KEYS_OF_ASKED_PROBLEM : KEYS_OF_PROBLEM;
    problem.simplify = without_folders;
    group_name_add_keys(name, point, &problem);
    if (point->keys.scaling == SCALING_WEAK)
        group_name_add(name, KEY_NAME(cores), number_count(point->keys.cores).text);
    return true;
}

/* If one label has several of these problems, the folders are what tells its cases apart. */
static void join_problems(const GPtrArray *problems) {
    g_autoptr(GPtrArray) witnesses = g_ptr_array_new();
    for (guint i = 0; i < problems->len; i++)
        g_ptr_array_extend(witnesses, problems->pdata[i], NULL, NULL);
    g_autoptr(Groups) labels = groups_create(witnesses, name_label, NULL);
    for (guint i = 0; i < witnesses->len; i++) {
        const struct witness *witness = witnesses->pdata[i];
        const struct witness *first = groups_holding(labels, witness)->pdata[0];
        if (strcmp(witness->point->problem, first->point->problem) != 0)
            return;
    }
    const char *problem = ((const struct witness *)witnesses->pdata[0])->point->problem;
    for (guint i = 0; i < witnesses->len; i++)
        ((const struct witness *)witnesses->pdata[i])->check->problem = problem;
}

static void join_relocated(const GPtrArray *witnesses) {
    bool has_sides = false;
    for (guint i = 0; i < witnesses->len && !has_sides; i++) {
        const struct witness *witness = witnesses->pdata[i];
        has_sides = witness->source || witness->point->keys.label;
    }
    if (!has_sides)
        return;
    g_autoptr(Groups) problems = groups_create(witnesses, name_problem, NULL);
    g_autoptr(Groups) alike = groups_create(problems->all, name_without_folders, NULL);
    for (guint i = 0; i < alike->all->len; i++)
        if (((const GPtrArray *)alike->all->pdata[i])->len > 1)
            join_problems(alike->all->pdata[i]);
}

/* ---- The vote on a problem's answer ---- */

/* An answer, and how many labels give it. */
struct candidate {
    struct extremes extremes;
    guint labels;
};

/* What one label says. */
struct ballot {
    struct extremes extremes; /* empty if it gave no answer */
    guint candidate;          /* if it agrees with itself */
};

static void cast(struct ballot *ballot, GArray *candidates, double tolerance) {
    for (ballot->candidate = 0; ballot->candidate < candidates->len; ballot->candidate++) {
        struct candidate *known = &g_array_index(candidates, struct candidate, ballot->candidate);
        struct candidate joined = {known->extremes, known->labels + 1};
        widen(&joined.extremes, ballot->extremes.low);
        widen(&joined.extremes, ballot->extremes.high);
        if (agree(&joined.extremes, tolerance)) {
            *known = joined;
            return;
        }
    }
    const struct candidate candidate = {ballot->extremes, 1};
    g_array_append_val(candidates, candidate);
}

/* The answers that speak against a label; NULL if none do. */
static const struct extremes *objection(const struct ballot *ballot, const GArray *candidates,
                                        double tolerance) {
    if (!agree(&ballot->extremes, tolerance))
        return &ballot->extremes;
    const struct candidate *all = &g_array_index(candidates, struct candidate, 0);
    for (guint i = 0; i < candidates->len; i++)
        if (i != ballot->candidate && all[i].labels >= all[ballot->candidate].labels)
            return &all[i].extremes;
    return NULL;
}

static char *explain(const struct point *point, const struct extremes *against, double tolerance) {
    struct extremes own = {0};
    widen_by_point(&own, point);
    if (own.low.text && !agree(&own, tolerance))
        return g_strdup_printf("its checksum changes between launches, from %s to %s; if it reads "
                               "a file that has changed, name that in watch",
                               own.low.text, own.high.text);
    const char *text = own.low.text ? own.low.text : "missing";
    const bool low_is_further =
        fabs(own.low.number - against->low.number) > fabs(own.low.number - against->high.number) ||
        strcmp(text, against->high.text) == 0;
    const struct answer *other = low_is_further ? &against->low : &against->high;
    g_autofree char *title = point_title(other->point);
    return g_strdup_printf(
        "the points of its problem disagree; its checksum is %s, but that of %s is %s", text,
        *title ? title : "another point", other->text);
}

/* `reasons` gets a sentence for each point that is mismatched, and may be NULL. */
static void vote(const GPtrArray *witnesses, GHashTable *reasons) {
    double tolerance = NAN;
    for (guint i = 0; i < witnesses->len; i++)
        tolerance =
            fmax(tolerance, ((const struct witness *)witnesses->pdata[i])->point->keys.tolerance);
    g_autoptr(Groups) labels = groups_create(witnesses, name_label, NULL);
    g_autofree struct ballot *ballots = g_new0(struct ballot, labels->all->len);
    g_autoptr(GArray) candidates = g_array_new(false, false, sizeof(struct candidate));
    for (guint l = 0; l < labels->all->len; l++) {
        const GPtrArray *label = labels->all->pdata[l];
        for (guint i = 0; i < label->len; i++)
            widen_by_point(&ballots[l].extremes, ((const struct witness *)label->pdata[i])->point);
        if (ballots[l].extremes.low.text && agree(&ballots[l].extremes, tolerance))
            cast(&ballots[l], candidates, tolerance);
    }
    for (guint l = 0; l < labels->all->len; l++) {
        const GPtrArray *label = labels->all->pdata[l];
        const struct extremes *against =
            ballots[l].extremes.low.text ? objection(&ballots[l], candidates, tolerance) : NULL;
        for (guint i = 0; against && i < label->len; i++) {
            const struct witness *witness = label->pdata[i];
            witness->check->is_mismatched = witness->point->rounds;
            if (reasons && witness->check->is_mismatched)
                g_hash_table_insert(reasons, (gpointer)witness->point,
                                    explain(witness->point, against, tolerance));
        }
    }
}

static void confirm(const GPtrArray *witnesses) {
    guint agreeing = 0;
    for (guint i = 0; i < witnesses->len; i++) {
        const struct witness *witness = witnesses->pdata[i];
        witness->check->is_confirmed =
            !witness->check->is_mismatched && point_checksum(witness->point);
        agreeing += witness->check->is_confirmed;
    }
    for (guint i = 0; i < witnesses->len; i++)
        ((const struct witness *)witnesses->pdata[i])->check->is_confirmed &= agreeing > 1;
}

static bool name_open_problem(GString *name, const void *item, const void *context) {
    return !((const struct witness *)item)->check->is_mismatched &&
           name_problem(name, item, context);
}

/* ---- All problems ---- */

/* With `anew`, what the points say of themselves does not count. */
static GHashTable *verify(const GPtrArray *const *sources, guint count, bool anew,
                          GHashTable *reasons) {
    GHashTable *checks = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GPtrArray) witnesses = g_ptr_array_new_with_free_func(g_free);
    for (guint source = 0; source < count; source++) {
        for (guint i = 0; i < sources[source]->len; i++) {
            struct point *point = sources[source]->pdata[i];
            const struct check check = {point->problem, !anew && point->mismatch, false};
            const struct witness witness = {point, source, g_memdup2(&check, sizeof check)};
            g_hash_table_insert(checks, point, witness.check);
            g_ptr_array_add(witnesses, g_memdup2(&witness, sizeof witness));
        }
    }
    join_relocated(witnesses);
    g_autoptr(Groups) problems = groups_create(witnesses, name_open_problem, NULL);
    for (guint i = 0; i < problems->all->len; i++) {
        vote(problems->all->pdata[i], reasons);
        confirm(problems->all->pdata[i]);
    }
    return checks;
}

GHashTable *checksums_verify(const GPtrArray *sources) {
    return verify((const GPtrArray *const *)sources->pdata, sources->len, false, NULL);
}

void points_verify(GPtrArray *points) {
    g_autoptr(GHashTable) checks = verify(&(const GPtrArray *){points}, 1, true, NULL);
    for (guint i = 0; i < points->len; i++) {
        struct point *point = points->pdata[i];
        const struct check *check = g_hash_table_lookup(checks, point);
        point->mismatch = check->is_mismatched;
        memmove(point->problem, check->problem, sizeof point->problem);
    }
}

GHashTable *points_explain_mismatches(const GPtrArray *points) {
    GHashTable *reasons = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_hash_table_unref(verify(&points, 1, true, reasons));
    return reasons;
}

GHashTable *checksums_explain(const GPtrArray *sources) {
    GHashTable *reasons = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_hash_table_unref(
        verify((const GPtrArray *const *)sources->pdata, sources->len, true, reasons));
    return reasons;
}

static bool name_own_problem(GString *name, const void *item, G_GNUC_UNUSED const void *context) {
    const struct point *point = item;
    g_string_append(name, point->problem);
    return !point->mismatch;
}

void points_infer_tolerance(GPtrArray *points) {
    g_autoptr(Groups) problems = groups_create(points, name_own_problem, NULL);
    for (guint p = 0; p < problems->all->len; p++) {
        const GPtrArray *problem = problems->all->pdata[p];
        struct extremes extremes = {0};
        for (guint i = 0; i < problem->len; i++)
            widen_by_point(&extremes, problem->pdata[i]);
        if (!extremes.low.text || agree(&extremes, NAN))
            continue;
        const double low = extremes.low.number, high = extremes.high.number;
        const double least = fabs(high - low) / fmax(fmax(fabs(low), fabs(high)), DBL_MIN);
        for (guint i = 0; i < problem->len; i++) {
            struct keys *keys = &((struct point *)problem->pdata[i])->keys;
            if (isnan(keys->tolerance))
                keys->tolerance = least * (1 + 4 * DBL_EPSILON);
        }
    }
}
