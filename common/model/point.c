/* Experiments, points and launches, and what follows from a point's launches. */
#include "common/model/point.h"

#include <math.h>
#include <string.h>

#include "common/model/sampling.h"
#include "common/number.h"
#include "common/text.h"

static const char *const status_names[] = {"ok",      "failed",  "timeout",
                                           "skipped", "pending", "mismatch"};

const char *status_name(enum status status) {
    return status_names[status];
}

bool status_from_name(const char *name, enum status *status) {
    for (size_t i = 0; i < G_N_ELEMENTS(status_names); i++) {
        if (strcmp(name, status_names[i]) == 0) {
            *status = (enum status)i;
            return true;
        }
    }
    return false;
}

static void column_destroy(struct column *column) {
    g_free(column->name);
    g_free(column->unit);
    g_free(column);
}

struct experiment *experiment_create(const char *name, const char *workload,
                                     const char *work_unit) {
    struct experiment *experiment = g_new(struct experiment, 1);
    *experiment = (struct experiment){
        .name = g_strdup(name),
        .workload = g_strdup(workload),
        .work_unit = g_strdup(work_unit ? work_unit : ""),
        .columns = g_ptr_array_new_with_free_func((GDestroyNotify)column_destroy),
        .points = g_ptr_array_new(),
    };
    return experiment;
}

void experiment_destroy(struct experiment *experiment) {
    if (!experiment)
        return;
    g_free(experiment->name);
    g_free(experiment->workload);
    g_free(experiment->work_unit);
    g_ptr_array_unref(experiment->columns);
    g_ptr_array_unref(experiment->points);
    g_free(experiment);
}

static struct column *find_column(const struct experiment *experiment, const char *name) {
    for (guint i = 0; i < experiment->columns->len; i++) {
        struct column *column = experiment->columns->pdata[i];
        if (column->name[0] == name[0] && strcmp(column->name, name) == 0)
            return column;
    }
    return NULL;
}

struct column *experiment_set_column(struct experiment *experiment, const char *name,
                                     enum role role, const char *unit) {
    const struct column fresh = {g_strdup(name), role, g_strdup(unit ? unit : ""), false, false};
    struct column *column = find_column(experiment, name);
    if (!column) {
        column = g_new0(struct column, 1);
        g_ptr_array_add(experiment->columns, column);
    }
    g_free(column->name);
    g_free(column->unit);
    *column = fresh;
    return column;
}

const struct column *experiment_column(const struct experiment *experiment, const char *name) {
    return find_column(experiment, name);
}

struct launch *launch_create(uint32_t round, enum status status) {
    struct launch *launch = g_new(struct launch, 1);
    *launch = (struct launch){.round = round,
                              .status = status,
                              .repetitions = g_array_new(false, false, sizeof(struct repetition)),
                              .notes = record_create(),
                              .trace = record_create()};
    return launch;
}

void launch_destroy(struct launch *launch) {
    if (!launch)
        return;
    g_array_unref(launch->repetitions);
    g_free(launch->checksum);
    g_free(launch->cause);
    g_free(launch->log);
    record_destroy(launch->notes);
    record_destroy(launch->trace);
    g_free(launch);
}

double launch_seconds(const struct launch *launch) {
    g_autofree double *seconds = g_new(double, launch->repetitions->len + 1);
    for (guint i = 0; i < launch->repetitions->len; i++)
        seconds[i] = g_array_index(launch->repetitions, struct repetition, i).seconds;
    return sampling_median(seconds, launch->repetitions->len);
}

struct point *point_create(struct experiment *experiment) {
    struct point *point = g_new(struct point, 1);
    *point =
        (struct point){.experiment = experiment,
                       .values = record_create(),
                       .request = record_create(),
                       .launches = g_ptr_array_new_with_free_func((GDestroyNotify)launch_destroy)};
    return point;
}

void point_destroy(struct point *point) {
    if (!point)
        return;
    record_destroy(point->values);
    record_destroy(point->request);
    g_ptr_array_unref(point->launches);
    g_free(point);
}

const struct launch *point_last_launch(const struct point *point) {
    return point->launches->len ? point->launches->pdata[point->launches->len - 1] : NULL;
}

uint32_t point_rounds(const struct point *point) {
    uint32_t rounds = 0;
    for (guint i = 0; i < point->launches->len; i++) {
        const struct launch *launch = point->launches->pdata[i];
        rounds += launch->status == STATUS_OK;
    }
    return rounds;
}

enum status point_status(const struct point *point) {
    const struct launch *last = point_last_launch(point);
    if (point->mismatch)
        return STATUS_MISMATCH;
    if (!last)
        return STATUS_PENDING;
    const bool is_no_fault = last->status == STATUS_SKIPPED || last->status == STATUS_PENDING;
    return is_no_fault && point_rounds(point) ? STATUS_OK : last->status;
}

GArray *point_samples(const struct point *point) {
    GArray *samples = g_array_sized_new(false, false, sizeof(double), point->launches->len + 1);
    for (guint i = 0; i < point->launches->len; i++) {
        const struct launch *launch = point->launches->pdata[i];
        if (launch->status == STATUS_OK) {
            const double seconds = launch_seconds(launch);
            g_array_append_val(samples, seconds);
        }
    }
    return samples;
}

double point_spent(const struct point *point) {
    double spent = 0;
    for (guint i = 0; i < point->launches->len; i++) {
        const struct launch *launch = point->launches->pdata[i];
        spent += launch->status == STATUS_OK ? launch->elapsed : 0;
    }
    return spent;
}

bool point_is_finished(const struct point *point) {
    const struct stopping_rule rule = sampling_rule(point->values);
    g_autoptr(GArray) samples = point_samples(point);
    return sampling_is_enough(&rule, &g_array_index(samples, double, 0), samples->len,
                              point_spent(point));
}

bool point_is_extra_key(const struct point *point, const char *key) {
    const struct column *column = find_column(point->experiment, key);
    return (column && column->role == ROLE_OUTPUT) || strcmp(key, "counters") == 0 ||
           strcmp(key, "ceiling") == 0 || g_str_has_prefix(key, "extract.");
}

char *point_title(const struct point *point) {
    g_autoptr(GString) title = g_string_new(point->experiment->name);
    g_string_append_c(title, ':');
    for (size_t i = 0; i < record_size(point->request); i++) {
        const char *key = record_name_at(point->request, i);
        const struct column *column = find_column(point->experiment, key);
        const char *value = record_get(point->values, key);
        /* The workload and a command line are the same throughout an experiment. */
        if (value && column && role_identifies(column->role) && strcmp(key, "workload") != 0 &&
            strcmp(key, "command") != 0)
            g_string_append_printf(title, " %s=%s", key, value);
    }
    const char *command = record_get(point->values, "command");
    if (title->str[title->len - 1] == ':' && command)
        g_string_append_printf(title, " %s", command);
    else if (title->str[title->len - 1] == ':')
        g_string_truncate(title, title->len - 1);
    return text_one_line(title->str);
}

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
            point_rounds(point) && answers_differ(g_hash_table_lookup(problems, point->problem));
    }
}
