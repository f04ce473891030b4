/* What the analysis works on: the results of one source or of several, joined. */
#include "analysis/study/study.h"

#include "analysis/study/axes.h"
#include "analysis/study/breakdown.h"
#include "analysis/study/fits.h"
#include "analysis/study/noise.h"
#include "analysis/study/speedup.h"
#include "common/error.h"
#include "common/format.h"
#include "common/model/expect.h"
#include "common/model/hosts.h"
#include "common/model/metric.h"
#include "common/text.h"

#include <math.h>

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

static void derived_destroy(struct derived *derived) {
    record_destroy(derived->shares);
    g_array_unref(derived->misses);
    g_ptr_array_unref(derived->measurements);
    g_clear_pointer(&derived->pooled, g_hash_table_unref);
    g_clear_pointer(&derived->adjusted, g_hash_table_unref);
    g_free(derived);
}

struct study *study_create(void) {
    struct study *study = g_new(struct study, 1);
    *study = (struct study){
        .sources = g_ptr_array_new_with_free_func((GDestroyNotify)results_destroy),
        .sections = g_ptr_array_new_with_free_func((GDestroyNotify)section_destroy),
        .points = g_ptr_array_new(),
        .notes = g_ptr_array_new_with_free_func(g_free),
        .derived = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)derived_destroy),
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
    g_hash_table_unref(study->derived);
    g_hash_table_unref(study->by_name);
    g_clear_pointer(&study->own_charts, g_ptr_array_unref);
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

static const char *job_of(const struct results *results, const struct launch *launch) {
    for (guint i = results->runs->len; i-- > 0;)
        if (((const struct run *)results->runs->pdata[i])->id == launch->run)
            return ((const struct run *)results->runs->pdata[i])->job;
    return NULL;
}

static bool shares_one_job(const struct results *results, const struct point *point) {
    const char *job = NULL, *run = NULL;
    for (guint i = 0; i < point->launches->len; i++) {
        const struct launch *launch = point->launches->pdata[i];
        if (!launch_is_sample(launch) || (job && launch->run == run))
            continue;
        run = launch->run;
        const char *own = job_of(results, launch);
        if (!own || (job && own != job))
            return false;
        job = own;
    }
    return job && point->rounds > 1 && !point->keys.imported && !point_has_hosts(point);
}

static void add_point(struct study *study, struct section *section, const struct results *results,
                      const struct point *point) {
    struct entry like = {
        .results = results, .point = point, .derived = g_hash_table_lookup(study->derived, point)};
    const bool is_new = !like.derived;
    if (is_new) {
        like.derived = g_new0(struct derived, 1);
        like.derived->shares_one_job = shares_one_job(results, point);
        like.derived->misses = point_misses(point);
        like.derived->measurements =
            g_ptr_array_new_with_free_func((GDestroyNotify)measurement_destroy);
        g_hash_table_insert(study->derived, (gpointer)point, like.derived);
    }
    struct entry *entry = view_add_entry(section->points, &like, NULL);
    if (is_new)
        g_ptr_array_add(study->points, entry);
}

void study_add(struct study *study, struct results *results) {
    g_ptr_array_add(study->sources, results);
    for (guint e = 0; e < results->experiments->len; e++) {
        const struct experiment *experiment = results->experiments->pdata[e];
        struct section *halves[2] = {NULL, NULL};
        for (guint i = 0; i < experiment->points->len; i++) {
            const struct point *point = experiment->points->pdata[i];
            const bool weak = point->keys.scaling == SCALING_WEAK;
            if (!halves[weak]) {
                halves[weak] = section_of(study, experiment, weak);
                join_experiment(halves[weak]->experiment, experiment);
            }
            add_point(study, halves[weak], results, point);
        }
    }
}

/* ---- Reading ---- */

static char *last_part(const char *path) {
    if (g_str_equal(path, "-"))
        return g_strdup("stdin");
    g_autofree char *whole = g_canonicalize_filename(path, NULL);
    char *name = g_path_get_basename(whole);
    if (g_str_has_suffix(name, ".csv"))
        name[strlen(name) - strlen(".csv")] = '\0';
    return name;
}

char *source_name(const char *const *paths, size_t index) {
    g_autofree char *name = last_part(paths[index]);
    for (size_t i = 0; paths[i]; i++) {
        g_autofree char *other = last_part(paths[i]);
        if (i != index && g_str_equal(name, other))
            return g_utf8_make_valid(paths[index], -1);
    }
    return g_utf8_make_valid(name, -1);
}

/* The last step of reading one of several sources: its points get their key `source`. */
static void name_source(struct results *results, const char *source) {
    for (guint e = 0; e < results->experiments->len; e++)
        experiment_set_column(results->experiments->pdata[e], SOURCE_KEY, ROLE_METHOD, NULL);
    for (guint i = 0; i < results->points->len; i++) {
        struct point *point = results->points->pdata[i];
        keys_set(&point->keys, SOURCE_KEY, source);
        /* Among foreign files, a column that differs between them is the better name. */
        if (record_size(point->request))
            record_set(point->request, SOURCE_KEY, source);
    }
}

bool study_read(struct study *study, const char *const *paths, const struct import_options *options,
                GError **error) {
    for (size_t i = 0; paths[i]; i++) {
        for (size_t earlier = 0; earlier < i; earlier++)
            if (g_str_equal(paths[earlier], paths[i]))
                return bad_input(error, "%s is named twice", paths[i]);
        g_autofree char *source = paths[1] ? source_name(paths, i) : NULL;
        struct results *results = import_path(paths[i], options, study->notes, error);
        if (!results)
            return false;
        if (source)
            name_source(results, source);
        study_add(study, results);
    }
    return true;
}

/* ---- A section's view through each metric ---- */

static void estimate_entries(const struct view *view) {
    const char *processors = view->section->processors;
    for (guint i = 0; i < view->entries->len; i++) {
        struct entry *entry = view->entries->pdata[i];
        entry->value = entry_estimate(entry, view->metric->name);
        entry->cores = processors ? entry_number(entry, processors) : NAN;
        if (processors && isnan(entry->cores) && entry->parallel == PARALLEL_SERIAL)
            entry->cores = 1;
        /* One process that drives several GPUs is a parallel program. */
        if (section_counts(view->section, KEY_NAME(gpus)) && entry->parallel == PARALLEL_SERIAL)
            entry->parallel = PARALLEL_POOL;
    }
}

/* A time of 0 is a failure of the clock. Any other metric may well be 0, or below. */
static void sort_measured(const struct view *view) {
    const double least = view_is_time(view) ? 0 : -INFINITY;
    g_autoptr(GPtrArray) trusted = g_ptr_array_new();
    for (guint i = 0; i < view->entries->len; i++) {
        struct entry *entry = view->entries->pdata[i];
        if (entry_is_ok(entry) && isfinite(entry->value.median) && entry->value.median > least)
            g_ptr_array_add(trusted, entry);
    }
    g_autoptr(GPtrArray) groups = entries_split(trusted, view->swept);
    for (guint i = 0; i < groups->len; i++)
        g_ptr_array_extend(view->measured, groups->pdata[i], NULL, NULL);
}

static struct view *make_view(struct section *section, const struct metric *metric) {
    struct view *view = view_create(section, metric);
    for (guint i = 0; i < section->points->entries->len; i++) {
        const struct entry *whole = section->points->entries->pdata[i];
        const guint before = view->entries->len;
        for (guint m = 0; m < whole->point->measurements->len; m++) {
            const struct measurement *each = whole->point->measurements->pdata[m];
            if (each->at && each->metric == metric->name)
                view_add_entry(view, whole, each->at);
        }
        if (view->entries->len == before)
            view_add_entry(view, whole, NULL);
    }
    if (metric == section->points->metric && !view->is_table) {
        view_destroy(view);
        return section->points;
    }
    g_ptr_array_extend(view->swept, section->points->swept, NULL, NULL);
    view_find_coordinates(section, view);
    estimate_entries(view);
    sort_measured(view);
    return view;
}

/* The names of the metrics that any point has a sample of. */
static GHashTable *sampled_metrics(const struct section *section) {
    GHashTable *names = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < section->points->entries->len; i++) {
        const struct entry *entry = section->points->entries->pdata[i];
        for (guint m = 0; m < entry->point->measurements->len; m++) {
            const struct measurement *each = entry->point->measurements->pdata[m];
            if (g_hash_table_add(names, (char *)each->metric))
                experiment_meet_metric(section->experiment, each->metric);
        }
    }
    return names;
}

/* Experiments may share points, and a point has the keys of the first. */
static const char *own_objective(const struct section *section) {
    const GPtrArray *entries = section->points->entries;
    for (guint i = entries->len; i-- > 0;) {
        const struct point *point = ((const struct entry *)entries->pdata[i])->point;
        if (g_str_equal(point->experiment->name, section->experiment->name) &&
            point->keys.objective)
            return point_objective(point);
    }
    return METRIC_TIME;
}

static const struct metric *choose_objective(struct section *section, const char *wanted,
                                             GHashTable *sampled, GPtrArray *notes) {
    const bool has_it = wanted && g_hash_table_contains(sampled, g_intern_string(wanted));
    const char *name = has_it ? wanted : own_objective(section);
    if (wanted && !has_it)
        g_ptr_array_add(notes, g_strdup_printf("No point of %s has %s, so its objective stays %s.",
                                               section->title, wanted, name));
    experiment_meet_metric(section->experiment, name);
    struct metric metric = *experiment_metric(section->experiment, name);
    if (metric.better == BETTER_UNJUDGED)
        metric.better = better_of_unit(metric.unit) == BETTER_HIGHER ? BETTER_HIGHER : BETTER_LOWER;
    experiment_set_metric(section->experiment, metric);
    return experiment_metric(section->experiment, name);
}

/* An `objective` replaces its own; if the section lacks that metric, a note says so. */
static void section_make_views(struct section *section, const char *objective, GPtrArray *notes) {
    g_autoptr(GHashTable) sampled = sampled_metrics(section);
    const struct metric *chief = choose_objective(section, objective, sampled, notes);
    section->points->metric = experiment_metric(section->experiment, METRIC_TIME);
    section_find_processors(section);
    estimate_entries(section->points);
    section_find_swept(section);
    sort_measured(section->points);

    g_ptr_array_add(section->views, make_view(section, chief));
    section->objective = section->views->pdata[0];
    for (guint m = 0; m < section->experiment->metrics->len; m++) {
        const struct metric *metric = section_metric_at(section, m);
        const struct metric *bound = section_bound_of(section, metric);
        if (metric != chief && g_hash_table_contains(sampled, metric->name) &&
            (metric->charted || (bound && g_hash_table_contains(sampled, bound->name))))
            g_ptr_array_add(section->views, make_view(section, metric));
    }
}

/* ---- The analysis ---- */

static GPtrArray *points_by_source(const struct study *study) {
    GPtrArray *sources = g_ptr_array_new();
    for (guint i = 0; i < study->sources->len; i++)
        g_ptr_array_add(sources, ((const struct results *)study->sources->pdata[i])->points);
    return sources;
}

GHashTable *study_explain_mismatches(const struct study *study) {
    g_autoptr(GPtrArray) sources = points_by_source(study);
    return checksums_explain(sources);
}

static void verify(const struct study *study) {
    g_autoptr(GPtrArray) sources = points_by_source(study);
    g_autoptr(GHashTable) checks = checksums_verify(sources);
    for (guint i = 0; i < study->points->len; i++) {
        const struct entry *entry = study->points->pdata[i];
        entry->derived->check = *(const struct check *)g_hash_table_lookup(checks, entry->point);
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
        section->baseline = g_intern_string(baseline);
        section->own_charts = study->own_charts;
        name_section(section, titles, slugs);
        section_make_views(section, objective, study->notes);
    }
    g_autoptr(Groups) tasks = speedups_find_tasks(study->sections);
    noise_allow_for(study->sections, tasks->all);
    if (!speedups_find(study->sections, tasks, baseline, study->notes, error))
        return false;
    profiles_compare_with_bases(study->sections);
    return true;
}

/* ---- In words ---- */

void study_print_notes(const struct study *study) {
    for (guint i = 0; i < study->notes->len; i++) {
        g_autofree char *line = text_one_line(study->notes->pdata[i]);
        message("%s", line);
    }
}

static void add_count(GPtrArray *parts, size_t count, const char *what) {
    if (count)
        text_note(parts, "%zu %s", count, what);
}

static size_t count_samples(const struct entry *entry) {
    g_autoptr(GArray) hosts = point_hosts(entry->point);
    size_t of_hosts = 0;
    for (guint i = 0; i < hosts->len; i++)
        of_hosts += g_array_index(hosts, struct host_state, i).samples;
    return of_hosts ? of_hosts
                    : MAX(entry_sample_count(entry, METRIC_TIME),
                          entry_sample_count(entry, entry->section->objective->metric->name));
}

char *overview_sentence(const struct study *study) {
    size_t by_status[STATUS_MISMATCH + 1] = {0}, unfinished = 0, imprecise = 0, samples = 0;
    size_t disturbed = 0, outrun = 0, in_one_job = 0, with_failed_hosts = 0, unexpected = 0;
    for (guint i = 0; i < study->points->len; i++) {
        const struct entry *entry = study->points->pdata[i];
        by_status[entry_status(entry)]++;
        samples += count_samples(entry);
        g_autofree char *failed_hosts = point_describe_hosts(entry->point, false);
        with_failed_hosts += failed_hosts && entry_is_ok(entry);
        unexpected += entry_is_unexpected(entry);
        unfinished += entry_is_unfinished(entry);
        disturbed += entry_is_disturbed(entry);
        in_one_job += entry_is_ok(entry) && entry_rests_on_one_job(entry);
        outrun += entry_is_ok(entry) && entry_is_outrun(entry);
        imprecise += entry_is_ok(entry) && !entry_is_unfinished(entry) && entry_is_imprecise(entry);
    }
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(g_free);
    add_count(parts, by_status[STATUS_OK] - unfinished - outrun, "ok");
    add_count(parts, outrun, "outrun");
    add_count(parts, unfinished, "unfinished");
    add_count(parts, by_status[STATUS_PENDING], "pending");
    add_count(parts, by_status[STATUS_SKIPPED], "skipped");
    add_count(parts, by_status[STATUS_FAILED], "failed");
    add_count(parts, by_status[STATUS_TIMEOUT], "timed out");
    add_count(parts, by_status[STATUS_MISMATCH], "with answers that disagree");
    g_autofree char *list = text_list(parts, parts->len);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%u point%s from %zu sample%s%s%s.", study->points->len,
                    text_plural(study->points->len), samples, text_plural(samples),
                    parts->len ? ": " : "", list);
    if (with_failed_hosts)
        g_string_append_printf(text, " %zu had hosts that failed.", with_failed_hosts);
    if (unexpected)
        g_string_append_printf(text, " %zu missed what is expected.", unexpected);
    if (disturbed)
        g_string_append_printf(text, " %zu %s disturbed by other work on %s cores.", disturbed,
                               disturbed == 1 ? "was" : "were", disturbed == 1 ? "its" : "their");
    if (imprecise)
        g_string_append_printf(text, " %zu missed the precision asked for.", imprecise);
    if (in_one_job)
        g_string_append_printf(text, " %zu ran in one job%s the variation between allocations.",
                               in_one_job,
                               in_one_job == 1 ? ", so its interval leaves out"
                                               : " each, so their intervals leave out");
    return g_string_free(text, false);
}

GPtrArray *study_runs(const struct study *study) {
    GPtrArray *runs = g_ptr_array_new();
    for (guint s = 0; s < study->sources->len; s++)
        g_ptr_array_extend(runs, ((const struct results *)study->sources->pdata[s])->runs, NULL,
                           NULL);
    return runs;
}
