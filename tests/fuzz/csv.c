/* Any bytes as a file of any format, all the way to the charts' scripts and the report's text. */
#include "analysis/charts/choose.h"
#include "analysis/compare/compare.h"
#include "analysis/findings/findings.h"
#include "analysis/report/compose.h"
#include "analysis/report/csv_files.h"
#include "analysis/study/study.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autoptr(Study) study = study_create();
    char *text = g_utf8_make_valid((const char *)data, (gssize)size);
    study->command = g_strdup("");
    struct results *results =
        import_text("fuzz.csv", text, &(struct import_options){0}, study->notes, NULL);
    if (results)
        study_add(study, results);
    if (!results || !study_analyse(study, NULL, NULL, NULL))
        return 0;

    g_autoptr(Charts) charts = charts_choose(study);
    for (guint i = 0; i < charts->all->len; i++) {
        const struct chart *chart = charts->all->pdata[i];
        g_assert_null(strchr(chart->settings->str, '`'));
    }
    g_autoptr(GPtrArray) findings = findings_of(study);
    g_autoptr(Document) document = compose_report(study, "fuzz", findings, charts);
    g_autoptr(GString) summary = summary_to_csv(study), html = document_to_html(document, ".");
    g_autoptr(GString) markdown = document_to_markdown(document);
    g_assert_true(g_utf8_validate(html->str, -1, NULL));
    g_assert_true(g_utf8_validate(summary->str, -1, NULL));
    g_assert_null(strstr(markdown->str, "<script"));
    g_assert_null(strstr(html->str, "<script"));
    g_autoptr(Changes) changes =
        changes_find(&(struct comparison){.old = {.study = study}, .new = {.study = study}}, NULL);
    g_assert_true(!changes || changes->regressions == 0);
    return 0;
}
