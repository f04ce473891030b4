/* Studies from the text of a CSV file, for the tests of analysis/. */
#include "tests/support/studies.h"

#include "analysis/content/content.h"
#include "analysis/summary.h"
#include "common/expression/expression.h"

#include <math.h>

struct study *study_try(const char *csv, const struct import_options *options, GError **error) {
    g_autoptr(Study) study = study_create();
    const struct import_options none = {0};
    study->command = g_strdup("shoal report t.csv");
    if (!import_csv(study, "t.csv", g_strdup(csv), NULL, options ? options : &none, error) ||
        !study_analyse(study, NULL, error))
        return NULL;
    return g_steal_pointer(&study);
}

struct study *study_of(const char *csv) {
    g_autoptr(GError) error = NULL;
    struct study *study = study_try(csv, NULL, &error);
    g_assert_no_error(error);
    return study;
}

const struct entry *point_of(const struct study *study, const char *condition) {
    g_autoptr(Expression) parsed = expression_parse_condition(condition, NULL);
    const struct entry *found = NULL;
    for (guint i = 0; i < study->points->len; i++) {
        const struct entry *entry = study->points->pdata[i];
        if (expression_holds(parsed, &(struct scope){.keys = entry->values}, NULL)) {
            g_assert_null(found);
            found = entry;
        }
    }
    g_assert_nonnull(found);
    return found;
}

char *summary_of(const struct study *study) {
    return g_string_free(summary_to_csv(study), false);
}

char *report_of(const struct study *study) {
    g_autoptr(Gallery) gallery = gallery_create(study);
    g_autoptr(Document) document = compose_report(study, "t", gallery);
    return g_string_free(document_to_markdown(document), false);
}

double normal(GRand *random) {
    return sqrt(-2 * log(1 - g_rand_double(random))) * cos(2 * G_PI * g_rand_double(random));
}
