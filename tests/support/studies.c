/* Studies from the text of a CSV file, for the tests of analysis/. */
#include "tests/support/studies.h"

#include "analysis/charts/choose.h"
#include "analysis/findings/findings.h"
#include "analysis/report/compose.h"
#include "analysis/report/csv_files.h"
#include "common/expression/expression.h"
#include "tests/support/claims.h"

#include <math.h>

struct study *study_try(const char *csv, const struct import_options *options, GError **error) {
    g_autoptr(Study) study = study_create();
    const struct import_options none = {0};
    study->command = g_strdup("shoal report t.csv");
    struct results *results =
        import_text("t.csv", g_strdup(csv), options ? options : &none, study->notes, error);
    if (results)
        study_add(study, results);
    if (!results || !study_analyse(study, NULL, NULL, error))
        return NULL;
    return g_steal_pointer(&study);
}

/* A simulation makes thousands of studies that are alike, so a test's first few stand for all. */
static void check_findings(const struct study *study) {
    enum { MOST_CHECKED = 30 };
    static const char *test;
    static int count;
    count = test == g_intern_string(g_test_get_path()) ? count + 1 : 0;
    test = g_intern_string(g_test_get_path());
    g_autofree char *report = count < MOST_CHECKED ? report_of(study) : NULL;
    g_autofree char *fault = report ? claims_check(report) : NULL;
    if (fault)
        g_test_fail_printf("%s", fault);
}

struct study *study_of(const char *csv) {
    g_autoptr(GError) error = NULL;
    struct study *study = study_try(csv, NULL, &error);
    g_assert_no_error(error);
    check_findings(study);
    return study;
}

const struct entry *point_of(const struct study *study, const char *condition) {
    g_autoptr(Expression) parsed = expression_parse_condition(condition, NULL);
    const struct entry *found = NULL;
    for (guint s = 0; s < study->sections->len; s++) {
        const struct view *view = ((const struct section *)study->sections->pdata[s])->objective;
        for (guint i = 0; i < view->entries->len; i++) {
            const struct entry *entry = view->entries->pdata[i];
            const struct scope scope = {.keys = &entry->point->keys,
                                        .coordinates = entry->coordinates};
            if (expression_holds(parsed, &scope, NULL)) {
                g_assert_null(found);
                found = entry;
            }
        }
    }
    g_assert_nonnull(found);
    return found;
}

char *summary_of(const struct study *study) {
    return g_string_free(summary_to_csv(study), false);
}

char *report_of(const struct study *study) {
    g_autoptr(Charts) charts = charts_choose(study);
    g_autoptr(GPtrArray) findings = findings_of(study);
    g_autoptr(Document) document = compose_report(study, "t", findings, charts);
    return g_string_free(document_to_markdown(document), false);
}

double normal(GRand *random) {
    return sqrt(-2 * log(1 - g_rand_double(random))) * cos(2 * G_PI * g_rand_double(random));
}
