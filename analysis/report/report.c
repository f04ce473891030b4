/* From results to summary.csv, charts, tables and reports. */
#include "analysis/report/report.h"

#include "analysis/charts/choose.h"
#include "analysis/document/generated.h"
#include "analysis/findings/findings.h"
#include "analysis/report/compose.h"
#include "analysis/report/csv_files.h"
#include "analysis/report/proposal.h"
#include "analysis/study/predictions.h"
#include "analysis/study/prices.h"
#include "analysis/study/study.h"
#include "common/error.h"
#include "common/files.h"
#include "common/format.h"
#include "common/results/timings.h"
#include "common/table/writers.h"
#include "common/text.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

static const char *const no_companions[] = {NULL};
static const struct generated_kind table_files = {"tables", ".tex", "%",
                                                  .companions = no_companions};

static char *study_name(const char *const *sources) {
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; sources[i]; i++)
        g_ptr_array_add(names, source_name(sources, i));
    return text_list(names, 4);
}

/* Takes the text. */
static bool write_file(const char *folder, const char *name, GString *text, GError **error) {
    g_autoptr(GString) owned = text;
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return text_write_file(path, owned->str, owned->len, error);
}

static bool write_tables(const struct document *document, const char *folder, GError **error) {
    g_autoptr(Generated) files = generated_open(folder, &table_files, error);
    for (guint i = 0; files && i < document->blocks->len; i++) {
        const struct table *table = ((struct document_block *)document->blocks->pdata[i])->table;
        if (!table)
            continue;
        g_autoptr(GString) latex = g_string_new(NULL);
        table_write(table, TABLE_LATEX, latex);
        if (!generated_put(files, table->name, latex->str, error))
            return false;
    }
    return files && generated_sweep(files, error);
}

/* Of the files that every report has. */
static bool check_files(const char *folder, GError **error) {
    for (const struct csv_file *file = csv_files; file->name; file++)
        if (!file->is_optional && !generated_check_file(folder, file->name, file->header, error))
            return false;
    return generated_check_file(folder, "report.md", "# " REPORT_TITLE ".*\\n\\n## ", error) &&
           generated_check_file(folder, "report.html", DOCUMENT_HTML_START(REPORT_TITLE ".*?"),
                                error);
}

static bool check_optional_files(const struct study *study, const char *folder, GError **error) {
    for (const struct csv_file *file = csv_files; file->name; file++) {
        if (!file->is_optional || generated_check_file(folder, file->name, file->header, NULL))
            continue;
        g_autoptr(GString) text = file->text_of(study);
        if (text)
            return generated_check_file(folder, file->name, file->header, error);
    }
    return true;
}

/* The names of the tables take a draft of the report, which is made only beside a user's own. */
static bool check_tables(const struct study *study, const GPtrArray *findings,
                         const struct charts *charts, const char *folder, GError **error) {
    if (generated_are_all_ours(folder, &table_files))
        return true;
    g_autoptr(Document) draft = compose_report(study, "", findings, charts);
    for (guint i = 0; i < draft->blocks->len; i++) {
        const struct table *table = ((struct document_block *)draft->blocks->pdata[i])->table;
        if (table && !generated_check(folder, &table_files, table->name, error))
            return false;
    }
    return true;
}

bool report_check_folder(const char *folder, bool with_report, GError **error) {
    return generated_check_file(folder, "timings.csv",
                                "experiment,workload,variant,label,size,steps,nodes,", error) &&
           (!with_report || check_files(folder, error));
}

/* A file that this report lacks is removed, since an earlier report's would pass for this one's. */
static bool write_csv_files(const struct study *study, const char *folder, GError **error) {
    for (const struct csv_file *file = csv_files; file->name; file++) {
        g_autofree char *path = g_build_filename(folder, file->name, NULL);
        GString *text = file->text_of(study);
        if (text && !write_file(folder, file->name, text, error))
            return false;
        if (!text && files_start_with(path, file->header))
            unlink(path);
    }
    return true;
}

static bool write_report(const struct study *study, const char *name, const char *folder,
                         GError **error) {
    g_autoptr(Charts) charts = charts_choose(study);
    g_autoptr(GPtrArray) findings = findings_of(study);
    const guint in_report = charts->all->len;
    proposal_add_charts(study, charts);
    if (!check_optional_files(study, folder, error) || !proposal_check(study, folder, error) ||
        !check_tables(study, findings, charts, folder, error) ||
        !charts_draw(charts, folder, error) || !write_csv_files(study, folder, error) ||
        !proposal_write(study, charts, folder, error))
        return false;
    g_ptr_array_set_size(charts->all, (int)in_report);
    g_autoptr(Document) document = compose_report(study, name, findings, charts);
    if (!write_tables(document, folder, error) ||
        !write_file(folder, "report.md", document_to_markdown(document), error) ||
        !write_file(folder, "report.html", document_to_html(document, folder), error))
        return false;

    g_autofree char *overview = overview_sentence(study);
    g_autofree char *path = g_build_filename(folder, "report.html", NULL);
    g_autoptr(Document) brief = compose_brief(study, findings);
    study_print_notes(study);
    document_print(brief);
    if (study->production.factor > 0)
        proposal_print(study);
    if (charts->trouble)
        message("Charts are missing: %s.", charts->trouble);
    message("%s\nThe report is %s", overview, path);
    if (study->production.factor > 0)
        message("The proposal is beside it, in proposal.md, proposal.tex and proposal.csv.");
    return true;
}

static bool check_output(const struct report_request *request, const char *folder, GError **error) {
    if (results_exist(folder))
        return bad_input(
            error, "%s holds other results and their report; name another folder with -o", folder);
    for (const struct csv_file *file = csv_files; file->name; file++) {
        g_autofree char *path = g_build_filename(folder, file->name, NULL);
        for (const char *const *source = request->sources; *source; source++)
            if (files_are_one(*source, path) && files_start_with(path, file->header))
                return bad_input(error, "the report would replace %s; name another folder with -o",
                                 *source);
    }
    return check_files(folder, error);
}

/* Reports take turns, so that the last to read is the last to write. Where the file system has no
 * locks, each file still appears whole. Returns what to close, or -1. */
static int take_turn(const char *folder) {
    int descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor >= 0)
        flock(descriptor, LOCK_EX);
    return descriptor;
}

static bool read_charts(struct study *study, const char *sweep, GError **error) {
    if (!sweep)
        return (study->own_charts = own_charts_load(study->sources, study->notes));
    g_autoptr(Ini) ini = ini_read(sweep, error);
    if (ini && !ini->charts->len)
        return bad_input(error, "--sweep: %s has no section [chart NAME] that sets y", sweep);
    return ini && (study->own_charts = own_charts_read(ini, study->sources, error));
}

static bool analyse(struct study *study, const struct report_request *request, GError **error) {
    return read_charts(study, request->sweep, error) &&
           study_analyse(study, request->objective, request->baseline, error) &&
           predictions_make(study, request->forecast, error) && prices_check(study, error);
}

static bool read_in_place(struct study *study, const struct report_request *request,
                          GError **error) {
    const char *folder = request->sources[0];
    struct results *results = import_path(folder, &request->import, study->notes, error);
    if (results)
        study_add(study, results);
    return results && report_check_folder(folder, true, error) && timings_save(results, error);
}

static bool report_in_place(const struct report_request *request, struct study *study,
                            const char *name, GError **error) {
    const char *folder = request->sources[0];
    int turn = take_turn(folder);
    bool done = read_in_place(study, request, error) && analyse(study, request, error) &&
                write_report(study, name, folder, error);
    if (turn >= 0)
        close(turn);
    return done;
}

static bool report_elsewhere(const struct report_request *request, struct study *study,
                             const char *name, GError **error) {
    g_autofree char *stem = request->sources[1] ? g_strdup("combined") : g_strdup(name);
    g_autofree char *folder =
        request->output ? g_strdup(request->output) : g_strdup_printf("results/%s-report", stem);
    if (!check_output(request, folder, error) ||
        !study_read(study, request->sources, &request->import, error) ||
        !analyse(study, request, error) || !files_make_folder(folder, error))
        return false;
    int turn = take_turn(folder);
    bool done = write_report(study, name, folder, error);
    if (turn >= 0)
        close(turn);
    return done;
}

bool report_make(const struct report_request *request, GError **error) {
    const char *first = request->sources[0];
    g_autoptr(Study) study = study_create();
    g_autofree char *name = study_name(request->sources), *quoted = g_shell_quote(first);
    study->command =
        request->command ? g_strdup(request->command) : g_strconcat("shoal report ", quoted, NULL);
    study->production = request->production;
    bool in_place = !request->sources[1] && g_file_test(first, G_FILE_TEST_IS_DIR) &&
                    (!request->output || files_are_one(first, request->output));
    return (in_place ? report_in_place : report_elsewhere)(request, study, name, error);
}

bool report_folder(const char *folder, GError **error) {
    return report_make(&(struct report_request){.sources = (const char *[]){folder, NULL}}, error);
}
