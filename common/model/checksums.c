/* Whether the points of each problem gave one answer. */
#include "common/model/checksums.h"

#include "common/number.h"

#include <math.h>
#include <string.h>

/* The answers given for one problem so far. */
struct answers {
    const char *first;
    bool differ_as_text, all_numbers;
    double least, most;
    double tolerance; /* the loosest that any of its points allows; NaN if none does */
};

static void note_answer(struct answers *answers, const char *checksum) {
    double number = NAN;
    answers->all_numbers &= number_parse_real(checksum, &number);
    answers->least = fmin(answers->least, number);
    answers->most = fmax(answers->most, number);
    if (!answers->first)
        answers->first = checksum;
    answers->differ_as_text |= strcmp(answers->first, checksum) != 0;
}

/* The tolerance is relative to the largest answer. */
static bool answers_differ(const struct answers *answers) {
    if (!answers->differ_as_text || isnan(answers->tolerance) || !answers->all_numbers)
        return answers->differ_as_text;
    return answers->most - answers->least >
           answers->tolerance * fmax(fabs(answers->least), fabs(answers->most));
}

void points_verify(GPtrArray *points) {
    g_autoptr(GHashTable) problems = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    for (guint i = 0; i < points->len; i++) {
        struct point *point = points->pdata[i];
        struct answers *answers = g_hash_table_lookup(problems, point->problem);
        if (!answers) {
            answers = g_new(struct answers, 1);
            *answers =
                (struct answers){.all_numbers = true, .least = NAN, .most = NAN, .tolerance = NAN};
            g_hash_table_insert(problems, point->problem, answers);
        }
        answers->tolerance = fmax(answers->tolerance, record_real(point->values, "tolerance"));
        for (guint j = 0; j < point->launches->len; j++) {
            const struct launch *launch = point->launches->pdata[j];
            if (launch->status == STATUS_OK && launch->checksum)
                note_answer(answers, launch->checksum);
        }
    }
    for (guint i = 0; i < points->len; i++) {
        struct point *point = points->pdata[i];
        point->mismatch =
            point->rounds && answers_differ(g_hash_table_lookup(problems, point->problem));
    }
}
