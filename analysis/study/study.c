/* What the analysis works on: the results of one source or of several, joined. */
#include "analysis/study/study.h"

#include "analysis/study/fits.h"
#include "analysis/study/outcome.h"
#include "analysis/study/profile.h"
#include "analysis/study/speedup.h"
#include "analysis/study/views.h"
#include "common/error.h"
#include "common/format.h"
#include "common/model/checksums.h"
#include "common/model/metric.h"
#include "common/text.h"

static void section_destroy(struct section *section) {
    g_ptr_array_remove(section->views, section->points);
    for (guint i = 0; i < section->views->len; i++)
        view_destroy(section->views->pdata[i]);
    view_destroy(section->points);
    g_ptr_array_unref(section->views);
    g_ptr_array_unref(section->predictions);
    g_hash_table_unref(section->fits);
    g_hash_table_unref(section->varied);
    g_hash_table_unref(section->requested);
    experiment_destroy(section->experiment);
    g_free(section->title);
    g_free(section->slug);
    g_free(section);
}

struct study *study_create(void) {
    struct study *study = g_new(struct study, 1);
    *study = (struct study){
        .sources = g_ptr_array_new_with_free_func((GDestroyNotify)results_destroy),
        .sections = g_ptr_array_new_with_free_func((GDestroyNotify)section_destroy),
        .points = g_ptr_array_new(),
        .notes = g_ptr_array_new_with_free_func(g_free),
        .verified = g_hash_table_new(NULL, NULL),
        .by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    return study;
}

void study_destroy(struct study *study) {
    if (!study)
        return;
    g_ptr_array_unref(study->sections);
    g_ptr_array_unref(study->sources);
    g_ptr_array_unref(study->points);
    g_ptr_array_unref(study->notes);
    g_hash_table_unref(study->verified);
    g_hash_table_unref(study->by_name);
    g_free(study->command);
    g_free(study);
}

/* Finds or adds it. */
static struct section *section_of(struct study *study, const struct experiment *given, bool weak) {
    g_autofree char *name = g_strdup_printf("%d\n%s\n%s", weak, given->workload, given->name);
    struct section *section = g_hash_table_lookup(study->by_name, name);
    if (section)
        return section;
    section = g_new(struct section, 1);
    *section = (struct section){
        .experiment = experiment_create(given->name, given->workload, NULL),
        .weak = weak,
        .points = view_create(section, NULL),
        .varied = g_hash_table_new(NULL, NULL),
        .requested = g_hash_table_new(NULL, NULL),
        .views = g_ptr_array_new(),
        .fits = fits_create(),
        .predictions = g_ptr_array_new(),
    };
    for (const struct option_spec *spec = standard_metrics; spec->name; spec++)
        experiment_set_metric(section->experiment, metric_of_spec(spec));
    g_ptr_array_add(study->sections, section);
    g_hash_table_insert(study->by_name, g_steal_pointer(&name), section);
    return section;
}

/* Whether it says more than what is known. Old folders give little but a metric's name. */
static bool declares_more(const struct metric *metric, const struct metric *known) {
    return !known || (*metric->stack && !*known->stack) ||
           (metric->better != BETTER_UNJUDGED && metric->better != known->better) ||
           (*metric->unit && metric->unit != known->unit) || (metric->charted && !known->charted);
}

static void join_experiment(struct experiment *joined, const struct experiment *given) {
    for (guint i = 0; i < given->columns->len; i++) {
        const struct column *column = given->columns->pdata[i];
        const struct column *known = experiment_column(joined, column->name);
        if (!known || (column->grows && !known->grows))
            experiment_set_column(joined, column->name, column->role, column->unit)->grows =
                column->grows;
    }
    for (guint i = 0; i < given->metrics->len; i++) {
        const struct metric *metric = &g_array_index(given->metrics, struct metric, i);
        if (declares_more(metric, experiment_metric(joined, metric->name)))
            experiment_set_metric(joined, *metric);
    }
}

static void name_source(struct results *results, const char *source) {
    for (guint e = 0; e < results->experiments->len; e++)
        experiment_set_column(results->experiments->pdata[e], "source", ROLE_METHOD, NULL);
    for (guint i = 0; i < results->points->len; i++) {
        struct point *point = results->points->pdata[i];
        keys_set(&point->keys, "source", source);
        /* Among foreign files, a column that differs between them is the better name. */
        if (record_size(point->request))
            record_set(point->request, "source", source);
    }
}

void study_add(struct study *study, struct results *results, const char *source) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_ptr_array_add(study->sources, results);
    if (source)
        name_source(results, source);
    for (guint e = 0; e < results->experiments->len; e++) {
        const struct experiment *experiment = results->experiments->pdata[e];
        struct section *halves[2] = {NULL, NULL};
        for (guint i = 0; i < experiment->points->len; i++) {
            struct point *point = experiment->points->pdata[i];
            const bool weak = point->keys.scaling == SCALING_WEAK;
            if (!halves[weak]) {
                halves[weak] = section_of(study, experiment, weak);
                join_experiment(halves[weak]->experiment, experiment);
            }
            struct entry *entry = view_add_entry(halves[weak]->points, results, point, NULL);
            if (g_hash_table_add(seen, point))
                g_ptr_array_add(study->points, entry);
        }
    }
}

void study_print_notes(const struct study *study) {
    for (guint i = 0; i < study->notes->len; i++) {
        g_autofree char *line = text_one_line(study->notes->pdata[i]);
        message("%s", line);
    }
}

static void verify(struct study *study) {
    g_autoptr(GPtrArray) sources = g_ptr_array_new();
    for (guint i = 0; i < study->sources->len; i++)
        g_ptr_array_add(sources, ((const struct results *)study->sources->pdata[i])->points);
    g_autoptr(GHashTable) checks = checksums_verify(sources);
    for (guint i = 0; i < study->points->len; i++) {
        struct point *point =
            (struct point *)((const struct entry *)study->points->pdata[i])->point;
        const struct check *check = g_hash_table_lookup(checks, point);
        point->mismatch = check->is_mismatched;
        memmove(point->problem, check->problem, sizeof point->problem);
        if (check->is_confirmed)
            g_hash_table_add(study->verified, point);
    }
}

static void name_section(struct section *section, GHashTable *titles, GHashTable *slugs) {
    const char *name = *section->experiment->name       ? section->experiment->name
                       : *section->experiment->workload ? section->experiment->workload
                                                        : "timings";
    section->title = g_strdup(name);
    if (g_hash_table_contains(titles, name)) {
        g_free(section->title);
        section->title = g_strdup_printf("%s (%s%s%s scaling)", name, section->experiment->workload,
                                         *section->experiment->workload ? ", " : "",
                                         section->weak ? "weak" : "strong");
    }
    g_hash_table_add(titles, section->title);

    g_autofree char *slug = name_to_slug(name);
    section->slug = g_strdup(slug);
    for (unsigned copy = g_hash_table_size(slugs) + 1; g_hash_table_contains(slugs, section->slug);
         copy++) {
        g_free(section->slug);
        section->slug = g_strdup_printf("%s_%u", slug, copy);
    }
    g_hash_table_add(slugs, section->slug);
}

static bool check_objective(const struct study *study, const char *objective, GError **error) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < study->points->len; i++) {
        const struct point *point = ((const struct entry *)study->points->pdata[i])->point;
        for (guint m = 0; m < point->measurements->len; m++) {
            const struct measurement *each = point->measurements->pdata[m];
            if (g_hash_table_add(seen, (char *)each->metric))
                g_ptr_array_add(names, (char *)each->metric);
        }
    }
    g_autofree char *list = text_list(names, 30);
    const struct results *first = study->sources->pdata[0];
    return g_hash_table_contains(seen, objective) ||
           bad_input(error, "--objective %s: no point of %s has that metric%s%s", objective,
                     study->sources->len > 1 ? "these sources" : first->folder,
                     *list ? "; choose from " : "", list);
}

bool study_analyse(struct study *study, const char *objective, const char *baseline,
                   GError **error) {
    g_autoptr(GHashTable) titles = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) slugs = g_hash_table_new(g_str_hash, g_str_equal);
    if (objective && !check_objective(study, objective, error))
        return false;
    verify(study);
    for (guint s = 0; s < study->sections->len; s++) {
        struct section *section = study->sections->pdata[s];
        name_section(section, titles, slugs);
        section_make_views(section, objective, study->notes);
    }
    for (guint i = 0; baseline && i < study->points->len; i++)
        ((struct point *)((struct entry *)study->points->pdata[i])->point)->keys.baseline =
            g_intern_string(baseline);
    if (!speedups_find(study->sections, baseline, study->notes, error))
        return false;
    profiles_compare_with_bases(study->sections);
    return true;
}
