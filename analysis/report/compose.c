/* The parts of a report and their order: findings, sections, gaps, method and reproduction. */
#include "analysis/report/compose.h"

#include "analysis/findings/findings.h"
#include "analysis/report/machines.h"
#include "analysis/report/steps.h"
#include "analysis/report/tables.h"
#include "analysis/study/axes.h"
#include "analysis/study/outputs.h"
#include "analysis/study/speedup.h"
#include "common/model/groups.h"
#include "common/text.h"

enum { MOST_NAMED = 5, MOST_COMMANDS = 8, LONGEST_SWEEP = 1 << 16 };

/* ---- What was verified, and what is missing ---- */

/* NULL if it is not known. */
static const char *cause_of(const struct entry *entry, GHashTable *mismatches) {
    if (entry_status(entry) == STATUS_MISMATCH)
        return g_hash_table_lookup(mismatches, entry->point);
    const struct launch *last = point_deciding_launch(entry->point);
    return last ? last->cause : NULL;
}

static bool name_gap(GString *name, const void *item, const void *mismatches) {
    const struct entry *entry = item;
    group_name_add(name, "section", entry->section->slug);
    group_name_add(name, status_name(entry_status(entry)),
                   cause_of(entry, (GHashTable *)mismatches));
    return true;
}

/* The points of an experiment that are missing for one reason share a row. The worst come first. */
static struct groups *find_gaps(const struct study *study, GHashTable *mismatches) {
    static const enum status worst_first[] = {STATUS_MISMATCH, STATUS_FAILED, STATUS_TIMEOUT,
                                              STATUS_PENDING, STATUS_SKIPPED};
    g_autoptr(GPtrArray) missing = g_ptr_array_new();
    for (size_t s = 0; s < G_N_ELEMENTS(worst_first); s++)
        for (guint i = 0; i < study->points->len; i++)
            if (entry_status(study->points->pdata[i]) == worst_first[s])
                g_ptr_array_add(missing, study->points->pdata[i]);
    return groups_create(missing, name_gap, mismatches);
}

static void add_gap(struct table *table, const struct study *study, const GPtrArray *gap,
                    GHashTable *mismatches) {
    const struct entry *entry = entries_first(gap);
    const bool is_mismatch = entry_status(entry) == STATUS_MISMATCH;
    const struct launch *last = point_deciding_launch(entry->point);
    g_autofree char *first = entry_full_title(entry),
                    *final = entry_title_but(entries_last(gap), NULL);
    const char *folder = study->sources->len > 1 ? entry->results->folder : "";
    g_autofree char *log =
        last && last->log && !is_mismatch ? g_build_filename(folder, last->log, NULL) : NULL;
    if (gap->len > 1)
        table_add_printf(table, "%s and %u more, up to %s", first, gap->len - 1, final);
    else
        table_add_text(table, first);
    table_add_text(table, status_name(entry_status(entry)));
    table_add_text(table, cause_of(entry, mismatches));
    table_add_text(table, is_mismatch ? point_checksum(entry->point) : NULL);
    table_add_text(table, log);
}

/* A sentence for each mismatched point, also for one that only other sources disagree with. */
static GHashTable *explain_mismatches(const struct study *study) {
    GHashTable *mismatches = study_explain_mismatches(study);
    for (guint i = 0; i < study->points->len; i++) {
        const struct entry *entry = study->points->pdata[i];
        if (entry_status(entry) == STATUS_MISMATCH && !cause_of(entry, mismatches))
            g_hash_table_insert(mismatches, (gpointer)entry->point,
                                g_strconcat("the sources disagree; its checksum is ",
                                            point_checksum(entry->point), NULL));
    }
    return mismatches;
}

static struct table *missing_table(const struct study *study) {
    g_autoptr(GHashTable) mismatches = explain_mismatches(study);
    g_autoptr(Groups) gaps = find_gaps(study, mismatches);
    struct table *table = table_create(
        "missing", gaps->all->len > MOST_TABLE_ROWS
                       ? "Some of the points that are not in the charts. summary.csv has them all."
                       : "The points that are not in the charts.");
    table_add_headings(table, "point", "status", "cause", "checksum", "log", NULL);
    for (guint i = 0; i < MIN(gaps->all->len, MOST_TABLE_ROWS); i++)
        add_gap(table, study, gaps->all->pdata[i], mismatches);
    return table;
}

static void add_verification(struct document *document, const struct study *study) {
    g_autoptr(GHashTable) problems = g_hash_table_new(g_str_hash, g_str_equal);
    size_t verified = 0, alone = 0, unchecked = 0, disputed = 0;
    for (guint i = 0; i < study->points->len; i++) {
        const struct entry *entry = study->points->pdata[i];
        const bool agrees = entry->derived->check.is_confirmed;
        if (agrees)
            g_hash_table_add(problems, (char *)entry_problem(entry));
        verified += agrees;
        disputed += entry_status(entry) == STATUS_MISMATCH;
        if (entry->point->measurements->len && !agrees && entry_status(entry) != STATUS_MISMATCH)
            ++*(point_checksum(entry->point) ? &alone : &unchecked);
    }
    document_add(document, BLOCK_HEADING, "What was verified");
    if (verified)
        document_add(document, BLOCK_ITEM,
                     "%zu points solve %u problem%s, and all points of a problem gave the same "
                     "checksum in every launch.",
                     verified, g_hash_table_size(problems),
                     text_plural(g_hash_table_size(problems)));
    if (disputed)
        document_add(
            document, BLOCK_ITEM,
            "Checksums that disagree (mismatch): %zu point%s. These are in no chart or fit.",
            disputed, text_plural(disputed));
    if (alone)
        document_add(
            document, BLOCK_ITEM,
            "Compared at most with their own launches, as no other point has the same problem: "
            "%zu point%s.",
            alone, text_plural(alone));
    if (unchecked)
        document_add(document, BLOCK_ITEM, "Not compared, as they give no checksum: %zu point%s.",
                     unchecked, text_plural(unchecked));
    if (!verified && !disputed && !alone && !unchecked)
        document_add(document, BLOCK_ITEM, "Nothing, since no launch has finished.");
}

static bool missed_precision(const struct entry *entry) {
    return !entry_is_unfinished(entry) && entry_is_imprecise(entry);
}

static bool lacks_interval(const struct entry *entry) {
    return entry->point->rounds < 2 && !entry_is_outrun(entry);
}

static bool shares_one_job(const struct entry *entry) {
    return entry->derived->shares_one_job;
}

static bool had_failures(const struct entry *entry) {
    for (guint i = 0; i < entry->point->launches->len; i++) {
        const struct launch *launch = entry->point->launches->pdata[i];
        if (status_is_failure(launch->status))
            return true;
    }
    return false;
}

static void add_caveats(struct document *document, const struct study *study) {
    static const struct {
        bool (*applies)(const struct entry *entry);
        const char *text;
    } caveats[] = {
        {entry_is_unfinished, "Unfinished, with fewer launches than the sweep asks for"},
        {entry_is_unexpected, "Unexpected, with a median that misses `expect`"},
        {missed_precision, "Imprecise, with an interval wider than the precision asked for"},
        {lacks_interval, "Without an interval, which takes two samples"},
        {shares_one_job, "Measured in one job, so the interval leaves out the variation between "
                         "allocations (another job gets other nodes, and may be faster or slower)"},
        {entry_is_imported,
         "Imported from logs, so Shoal did not see how they ran, and never pairs "
         "or pools them with its own launches"},
        {entry_is_too_short, "Too short for the timer, whose resolution is over 1% of the time"},
        {entry_is_outrun, "Outrun, and so not launched to the end"},
        {entry_is_disturbed, "Disturbed by other work on their cores"},
        {entry_is_drifting, "Drifting: the samples move with time, so the intervals were widened"},
        {entry_is_oversubscribed, "Oversubscribed, so that the times say little about scaling"},
        {entry_mixes_cores, "On both fast and slow cores, which lowers their efficiency"},
        {had_failures, "With launches that failed, beside those that gave the time"},
    };
    for (size_t c = 0; c < G_N_ELEMENTS(caveats); c++) {
        g_autoptr(GString) names = g_string_new(NULL);
        size_t count = 0;
        for (guint i = 0; i < study->points->len; i++) {
            const struct entry *entry = study->points->pdata[i];
            if (entry_status(entry) != STATUS_OK || !caveats[c].applies(entry) ||
                ++count > MOST_NAMED)
                continue;
            g_autofree char *title = entry_full_title(entry);
            g_string_append_printf(names, "%s%s", count > 1 ? "; " : "", title);
        }
        if (count > MOST_NAMED)
            document_add(document, BLOCK_ITEM, "%s: %zu points.", caveats[c].text, count);
        else if (count)
            document_add(document, BLOCK_ITEM, "%s: %s.", caveats[c].text, names->str);
    }
}

static GPtrArray *all_launches(const struct study *study) {
    GPtrArray *launches = g_ptr_array_new();
    for (guint i = 0; i < study->points->len; i++) {
        const struct entry *entry = study->points->pdata[i];
        g_ptr_array_extend(launches, entry->point->launches, NULL, NULL);
    }
    return launches;
}

/* Adds a text to a list, unless it is NULL, empty or in `seen`. */
static void add_new_text(GPtrArray *texts, GHashTable *seen, const char *text) {
    if (text && *text && g_hash_table_add(seen, (char *)text))
        g_ptr_array_add(texts, (char *)text);
}

static void add_reasons(struct document *document, const GPtrArray *launches, const char *note,
                        const char *what) {
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) reasons = g_ptr_array_new();
    for (guint i = 0; i < launches->len; i++)
        add_new_text(reasons, seen,
                     record_get(((const struct launch *)launches->pdata[i])->notes, note));
    for (guint i = 0; i < MIN(reasons->len, MOST_NAMED); i++)
        document_add(document, BLOCK_ITEM, "%s: %s", what, (const char *)reasons->pdata[i]);
}

static bool name_note(GString *name, const void *launch, const void *note) {
    const char *text = record_get(((const struct launch *)launch)->notes, note);
    group_name_add(name, note, text);
    return text && *text;
}

/* Each different text of a note, which is a sentence, with the launches that have it. */
static void add_counted_notes(struct document *document, const GPtrArray *launches,
                              const char *note) {
    g_autoptr(Groups) groups = groups_create(launches, name_note, note);
    for (guint i = 0; i < groups->all->len; i++) {
        const GPtrArray *group = groups->all->pdata[i];
        document_add(document, BLOCK_ITEM, "In %u launch%s: %s", group->len,
                     group->len == 1 ? "" : "es",
                     record_get(((const struct launch *)group->pdata[0])->notes, note));
    }
}

static void add_steps(struct document *document, const struct study *study) {
    g_autoptr(GPtrArray) notes = steps_explain(study);
    if (notes->len)
        document_add(document, BLOCK_HEADING, "What the times leave out");
    for (guint i = 0; i < notes->len; i++)
        document_add(document, BLOCK_ITEM, "%s", (const char *)notes->pdata[i]);
}

/* Beside a figure, the note names its source instead. */
static void add_lacking_energy(struct document *document, const GPtrArray *launches) {
    g_autoptr(GPtrArray) lacking = g_ptr_array_new();
    for (guint i = 0; i < launches->len; i++)
        if (isnan(launch_value(launches->pdata[i], METRIC_POWER)))
            g_ptr_array_add(lacking, launches->pdata[i]);
    add_counted_notes(document, lacking, ENERGY_NOTE);
}

/* `trouble` says why charts are missing, and may be NULL. */
static void add_gaps(struct document *document, const struct study *study, const char *trouble) {
    document_add(document, BLOCK_HEADING, "What failed or is missing");
    guint before = document->blocks->len;
    g_autoptr(GPtrArray) launches = all_launches(study);
    add_caveats(document, study);
    add_reasons(document, launches, "counters_note", "The counters are unavailable");
    add_reasons(document, launches, "ceiling_note", "The bandwidth ceiling is unavailable");
    add_counted_notes(document, launches, EXTRACT_NOTE);
    add_lacking_energy(document, launches);
    if (trouble)
        document_add(document, BLOCK_ITEM, "Charts are missing: %s.", trouble);
    if (study->sections->len > MOST_SECTIONS)
        document_add(document, BLOCK_ITEM,
                     "Only the first %d of %u experiments are shown; summary.csv has them all.",
                     MOST_SECTIONS, study->sections->len);
    document_add_table(document, missing_table(study));
    if (document->blocks->len == before)
        document_add(document, BLOCK_PARAGRAPH, "Nothing.");
}

/* ---- Method, machine and reproduction ---- */

static void add_method(struct document *document, const struct study *study) {
    bool has_few = false, has_many = false, is_adjusted = false;
    for (guint i = 0; i < study->points->len; i++) {
        const struct entry *entry = study->points->pdata[i];
        has_few |= entry->derived->pooled != NULL;
        is_adjusted |= entry->derived->adjusted != NULL;
        has_many |= entry->point->rounds >= SAMPLING_FEWEST;
    }
    document_add(document, BLOCK_HEADING, "Method");
    document_add(document, BLOCK_PARAGRAPH,
                 "A sample is the median of one launch's repetitions. Charts and tables show the "
                 "median of a point's samples. No outlier is dropped. Error bars are 95%% "
                 "confidence intervals for that median.");
    if (has_many)
        document_add(
            document, BLOCK_PARAGRAPH,
            "From six samples on, that interval assumes no distribution. A speed-up is the "
            "ratio of the values shown. If two points share six rounds of one run, its "
            "interval comes from their ratios within those rounds. Otherwise it comes "
            "from t tests on the logarithms of their samples.");
    if (is_adjusted)
        document_add(
            document, BLOCK_PARAGRAPH,
            "A machine is slower in some rounds than in others. Shoal takes that out of the "
            "medians of points that share rounds (median polish). So a value shown here may "
            "differ from the plain median. In summary.csv and metrics.csv, `median` is the "
            "plain one, and `adjusted` is the one shown.");
    if (has_few)
        document_add(document, BLOCK_PARAGRAPH,
                     "With two to five samples, an interval is Student's, on logarithms. It takes "
                     "a point to be at least as noisy as the others of its series. A speed-up's "
                     "interval combines those of the two points. Launches in one job share their "
                     "nodes, so their interval leaves out the variation between allocations. Where "
                     "a point ran in several jobs, each job counts as one sample.");
    for (guint i = 0; i < study->notes->len; i++)
        document_add(document, BLOCK_ITEM, "%s", (const char *)study->notes->pdata[i]);
}

static void add_sweep(struct document *document, const char *folder, const char *sweep,
                      GHashTable *shown) {
    if (!sweep || strstr(sweep, "..") || g_hash_table_size(shown) >= MOST_COMMANDS)
        return;
    g_autofree char *path = g_build_filename(folder, sweep, NULL);
    char *text = text_read_file(path, LONGEST_SWEEP, NULL);
    if (!text || !g_hash_table_add(shown, text))
        return;
    document_add(document, BLOCK_PARAGRAPH,
                 "The sweep as it was run, %s in the results folder:", sweep);
    document_add(document, BLOCK_CODE, "%s", text);
}

static GString *commands_of(const struct study *study) {
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) runs = study_runs(study);
    GString *commands = g_string_new(NULL);
    for (guint i = 0; i < runs->len && g_hash_table_size(seen) < MOST_COMMANDS; i++) {
        const struct run *run = runs->pdata[i];
        if (!run->command)
            continue;
        g_autofree char *quoted = g_shell_quote(run->directory ? run->directory : ".");
        char *lines = g_strdup_printf("cd %s\n%s\n", quoted, run->command);
        if (g_hash_table_add(seen, lines))
            g_string_append(commands, lines);
    }
    return commands;
}

static void add_reproduction(struct document *document, const struct study *study) {
    g_autoptr(GHashTable) sweeps = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GString) commands = commands_of(study);
    document_add(document, BLOCK_HEADING, "How to reproduce");
    if (commands->len) {
        document_add(document, BLOCK_PARAGRAPH,
                     "The times come from these commands. Add --fresh, or another folder with -o, "
                     "to measure again.");
        document_add(document, BLOCK_CODE, "%s", commands->str);
    }
    for (guint s = 0; s < study->sources->len; s++) {
        const struct results *results = study->sources->pdata[s];
        for (guint i = 0; i < results->runs->len; i++)
            add_sweep(document, results->folder,
                      ((const struct run *)results->runs->pdata[i])->sweep, sweeps);
    }
    document_add(document, BLOCK_PARAGRAPH,
                 "This command makes the report. The numbers are in summary.csv and metrics.csv, "
                 "the tables in "
                 "tables/ as LaTeX, and the charts in charts/ as SVG, PDF and PNG, each beside the "
                 "script from which gnuplot redraws it.");
    document_add(document, BLOCK_CODE, "%s", study->command);
}

/* ---- Findings and sections ---- */

/* Of the keys that never vary, a reader needs those that were asked for, and these. */
static bool is_telling(const struct section *section, const struct column *key) {
    static const char *const always[] = {KEY_NAME(variant), SIZE_KEY, STEPS_KEY, NULL};
    static const char *const never[] = {KEY_NAME(workload), KEY_NAME(scaling), KEY_NAME(parallel),
                                        SOURCE_KEY,         KEY_NAME(command), KEY_NAME(build),
                                        KEY_NAME(prepare),  KEY_NAME(words),   NULL};
    const struct point *point = entries_first(section->points->entries)->point;
    return role_identifies(key->role) && !g_strv_contains(never, key->name) &&
           !family_member(FAMILY_TEMPLATE, key->name) && !view_sweeps(section->points, key->name) &&
           (section_requests(section, key) || g_strv_contains(always, key->name) ||
            !record_size(point->request));
}

/* A point may have no use for a key such as `threads`. But a param or `gpus` may be one machine's.
 */
static void add_settings(struct document *document, const struct section *section) {
    const GPtrArray *entries = section->points->entries;
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(g_free);
    for (guint k = 0; k < section->experiment->columns->len; k++) {
        const struct column *key = section->experiment->columns->pdata[k];
        const char *value = NULL;
        bool shared = is_telling(section, key);
        for (guint i = 0; shared && i < entries->len; i++) {
            const char *own = entry_choice(entries->pdata[i], key->name);
            shared = own ? !value || g_str_equal(own, value)
                         : !strchr(key->name, '.') && !key_yields(key->name);
            value = own ? own : value;
        }
        if (shared && value)
            text_note(parts, "%s=%s", key_short_name(key->name), value);
    }
    g_autofree char *list = text_list(parts, 12);
    g_autofree char *base = base_sentence(section->objective);
    const char *workload = section->experiment->workload;
    const char *command = view_common_value(section->points, KEY_NAME(command));
    const bool is_named = *workload && !section_key(section, KEY_NAME(command));
    document_add(document, BLOCK_PARAGRAPH, "%u point%s%s%s%s%s.%s%s", entries->len,
                 text_plural(entries->len), is_named ? " of " : "", is_named ? workload : "",
                 parts->len ? ", with " : "", list, base ? " " : "", base ? base : "");
    if (command)
        document_add(document, BLOCK_CODE, "%s", command);
}

/* The first chart whose name begins as the finding says, or else is that but for the axis. */
static struct chart *chart_of(const struct finding *finding, const GPtrArray *figures) {
    const char *start = finding->chart;
    if (!start)
        return NULL;
    g_autofree char *subject = g_strndup(start, (size_t)(strrchr(start, '-') - start));
    struct chart *second_best = NULL;
    for (guint i = 0; i < figures->len; i++) {
        struct chart *chart = figures->pdata[i];
        if (g_str_has_prefix(chart->name, start) && strchr("-", chart->name[strlen(start)]))
            return chart;
        if (g_str_equal(chart->name, subject))
            second_best = chart;
    }
    return second_best;
}

/* The charts that were drawn, in the order of their numbers. The user's own open the report, or
 * else the chart of the most telling finding that can be seen in one. */
static GPtrArray *order_figures(const struct charts *charts, const GPtrArray *findings) {
    GPtrArray *figures = g_ptr_array_new();
    for (guint i = 0; i < charts->all->len; i++)
        if (((const struct chart *)charts->all->pdata[i])->drawn)
            g_ptr_array_add(figures, charts->all->pdata[i]);
    if (figures->len && ((const struct chart *)figures->pdata[0])->own)
        return figures;
    struct chart *opening = NULL;
    for (guint i = 0; !opening && i < findings->len; i++)
        opening = chart_of(findings->pdata[i], figures);
    if (opening && g_ptr_array_remove(figures, opening))
        g_ptr_array_insert(figures, 0, opening);
    return figures;
}

static bool cite_note(const GPtrArray *findings, enum note note) {
    for (guint i = 0; i < findings->len; i++)
        if (finding_has_note(findings->pdata[i], note))
            return true;
    return false;
}

/* Adds those that lead, or the rest of one section's. `items` gets the block of each. A note
 * follows the first list that cites it, and gets the next number. One that none cites follows the
 * leaders. */
static void add_findings(struct document *document, const struct study *study,
                         const struct section *section, const GPtrArray *findings,
                         GHashTable *items, guint numbers[NOTES]) {
    const bool is_titled = !section && study->sections->len > 1;
    g_autoptr(GPtrArray) listed = g_ptr_array_new();
    for (guint i = 0; i < findings->len; i++) {
        struct finding *finding = findings->pdata[i];
        if (section ? finding->leads || finding->section != section : !finding->leads)
            continue;
        g_ptr_array_add(listed, finding);
        g_hash_table_insert(items, finding,
                            document_add(document, BLOCK_ITEM, "%s%s%s",
                                         is_titled ? finding->section->title : "",
                                         is_titled ? ": " : "", finding->text));
    }
    guint count = 0;
    for (enum note note = 0; note < NOTES; note++)
        count += numbers[note] > 0;
    for (enum note note = 0; note < NOTES; note++) {
        const bool is_due = !numbers[note] && cite_note(listed, note);
        g_autofree char *text = is_due || (!section && !cite_note(findings, note))
                                    ? note_text(note, findings, study)
                                    : NULL;
        if (is_due)
            document_add(document, BLOCK_PARAGRAPH, "Note %u. %s", numbers[note] = ++count, text);
        else if (text)
            document_add(document, BLOCK_PARAGRAPH, "%s", text);
    }
}

/* To the last digit, so that it is the same number and does not only look it. */
static bool cells_agree(const struct cell *a, const struct cell *b) {
    if (g_strcmp0(a->text, b->text) != 0 || (a->kind == CELL_SHARE) != (b->kind == CELL_SHARE))
        return false;
    return a->kind == CELL_TEXT
               ? b->kind == CELL_TEXT
               : a->kind >= CELL_REAL && b->kind >= CELL_REAL && a->value.median == b->value.median;
}

static bool table_holds(const struct table *table, const struct cell *cell) {
    for (guint c = 0; c < table->cells->len; c++)
        if (cells_agree(cell, &g_array_index(table->cells, struct cell, c)))
            return true;
    return false;
}

/* For each of its figures, the first table of its section that holds it. */
static void cite_tables(GPtrArray *places, const struct finding *finding,
                        const struct document *document) {
    g_autoptr(GArray) left = g_array_copy(finding->figures);
    g_autofree char *prefix = g_strconcat(finding->section->slug, "-", NULL);
    for (guint i = 0, number = 0; i < document->blocks->len; i++) {
        const struct table *table = ((struct document_block *)document->blocks->pdata[i])->table;
        const guint before = left->len;
        number += table != NULL;
        for (guint f = before; table && g_str_has_prefix(table->name, prefix) && f-- > 0;)
            if (table_holds(table, &g_array_index(left, struct figure, f).cell))
                g_array_remove_index(left, f);
        if (left->len < before)
            text_note(places, "Table %u", number);
    }
}

/* Ends each item with "See Table 2, Figure 1 and note 1." Without `figures`, as in a terminal,
 * only notes have numbers. */
static void add_pointers(struct document *document, GHashTable *items, const GPtrArray *figures,
                         const guint notes[NOTES]) {
    GHashTableIter iterator;
    void *finding = NULL, *item = NULL;
    for (g_hash_table_iter_init(&iterator, items);
         g_hash_table_iter_next(&iterator, &finding, &item);) {
        g_autoptr(GPtrArray) places = g_ptr_array_new_with_free_func(g_free);
        guint index = 0;
        if (figures)
            cite_tables(places, finding, document);
        if (figures && g_ptr_array_find((GPtrArray *)figures, chart_of(finding, figures), &index))
            text_note(places, "Figure %u", index + 1);
        for (guint note = 0; note < NOTES; note++)
            if (finding_has_note(finding, note))
                text_note(places, "note %u", notes[note]);
        if (!places->len)
            continue;
        struct document_block *block = item;
        g_autofree char *text = block->text, *list = text_list(places, places->len);
        block->text = g_strdup_printf("%s See %s.", text, list);
    }
}

struct document *compose_report(const struct study *study, const char *name,
                                const GPtrArray *findings, const struct charts *charts) {
    struct document *document = document_create();
    g_autofree char *overview = overview_sentence(study);
    g_autoptr(GPtrArray) figures = order_figures(charts, findings);
    g_autoptr(GHashTable) items = g_hash_table_new(NULL, NULL);
    guint notes[NOTES] = {0};
    document_add(document, BLOCK_TITLE, REPORT_TITLE "%s", name);
    document_add(document, BLOCK_HEADING, "Findings");
    add_findings(document, study, NULL, findings, items, notes);
    for (guint i = 0; i < figures->len; i++)
        if (i == 0 || ((const struct chart *)figures->pdata[i])->own)
            chart_add_figure(figures->pdata[i], document, study->sections->len > 1);
    document_add(document, BLOCK_PARAGRAPH, "%s", overview);
    for (guint s = 0; s < MIN(study->sections->len, MOST_SECTIONS); s++) {
        const struct section *section = study->sections->pdata[s];
        document_add(document, BLOCK_HEADING, "%s", section->title);
        add_settings(document, section);
        add_findings(document, study, section, findings, items, notes);
        for (guint i = 1; i < figures->len; i++)
            if (((const struct chart *)figures->pdata[i])->section == section)
                chart_add_figure(figures->pdata[i], document, false);
        add_section_tables(document, section);
    }
    add_pointers(document, items, figures, notes);
    add_verification(document, study);
    add_steps(document, study);
    add_gaps(document, study, charts->trouble);
    add_method(document, study);
    add_machines(document, study);
    add_reproduction(document, study);
    return document;
}

struct document *compose_brief(const struct study *study, const GPtrArray *findings) {
    struct document *document = document_create();
    g_autoptr(GPtrArray) leading = g_ptr_array_new();
    g_autoptr(GHashTable) items = g_hash_table_new(NULL, NULL);
    guint notes[NOTES] = {0};
    for (guint s = 0; s < MIN(study->sections->len, MOST_SECTIONS); s++) {
        const struct section *section = study->sections->pdata[s];
        g_autofree char *base = base_sentence(section->objective);
        add_brief_tables(document, section, base);
    }
    for (guint i = 0; i < findings->len; i++)
        if (((const struct finding *)findings->pdata[i])->leads)
            g_ptr_array_add(leading, findings->pdata[i]);
    if (leading->len)
        document_add(document, BLOCK_HEADING, "Findings");
    add_findings(document, study, NULL, leading, items, notes);
    add_pointers(document, items, NULL, notes);
    return document;
}
