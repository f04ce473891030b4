/* One start of a program, and what came of it. */
#include "common/model/launch.h"

#include "common/statistics/sampling.h"

#include <math.h>
#include <string.h>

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

struct launch *launch_create(uint32_t round, enum status status) {
    static const enum ending plainest[] = {
        [STATUS_OK] = ENDING_EXIT,         [STATUS_FAILED] = ENDING_FAILED,
        [STATUS_TIMEOUT] = ENDING_TIMEOUT, [STATUS_SKIPPED] = ENDING_SKIPPED,
        [STATUS_PENDING] = ENDING_JOB,     [STATUS_MISMATCH] = ENDING_EXIT};
    struct launch *launch = g_new(struct launch, 1);
    *launch = (struct launch){.round = round,
                              .served = record_create(),
                              .ending = plainest[status],
                              .wall = NAN,
                              .other_work = NAN,
                              .extractions = g_array_new(false, false, sizeof(struct extraction)),
                              .repetitions = g_array_new(false, false, sizeof(struct repetition)),
                              .observations = g_array_new(false, false, sizeof(struct observation)),
                              .words = g_array_new(false, false, sizeof(struct word)),
                              .notes = record_create(),
                              .status = status};
    return launch;
}

void launch_destroy(struct launch *launch) {
    if (!launch)
        return;
    record_destroy(launch->served);
    g_free(launch->fault);
    g_free(launch->log);
    g_array_unref(launch->repetitions);
    g_array_unref(launch->observations);
    g_array_unref(launch->words);
    g_array_unref(launch->extractions);
    g_free(launch->checksum);
    record_destroy(launch->notes);
    g_free(launch->cause);
    g_free(launch);
}

static enum status status_of_ending(const struct launch *launch) {
    switch (launch->ending) {
    case ENDING_EXIT:
        return launch->code == 0 && !launch->fault ? STATUS_OK : STATUS_FAILED;
    case ENDING_TIMEOUT:
        return STATUS_TIMEOUT;
    case ENDING_JOB:
        return STATUS_PENDING; /* which is no fault of the point's */
    case ENDING_SKIPPED:
    case ENDING_OUTRUN:
    case ENDING_WON:
        return STATUS_SKIPPED;
    case ENDING_SIGNAL:
    case ENDING_UNSTARTED:
    case ENDING_FAILED:
        break;
    }
    return STATUS_FAILED;
}

/* A profile that fails takes nothing from its point's times, so all that it leaves is a note. */
void launch_judge_ending(struct launch *launch) {
    launch->status = status_of_ending(launch);
    if (launch->kind == LAUNCH_PROFILE && launch->fault && launch->status != STATUS_PENDING) {
        launch->status = STATUS_OK;
        record_set(launch->notes, PROFILE_NOTE, launch->fault);
    }
    g_free(launch->cause);
    launch->cause = launch->status == STATUS_OK ? NULL : g_strdup(launch->fault);
}

void launch_note_profile(struct launch *launch, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    const char *before = record_get(launch->notes, PROFILE_NOTE);
    g_autofree char *note = g_strjoin("; ", before ? before : text, before ? text : NULL, NULL);
    record_set(launch->notes, PROFILE_NOTE, note);
}

const struct extraction *launch_extraction(const struct launch *launch, const char *name) {
    for (guint i = 0; i < launch->extractions->len; i++)
        if (g_array_index(launch->extractions, struct extraction, i).name == name)
            return &g_array_index(launch->extractions, struct extraction, i);
    return NULL;
}

const struct extraction *launch_first_unkept(const struct launch *launch) {
    for (guint i = 0; i < launch->extractions->len; i++)
        if (g_array_index(launch->extractions, struct extraction, i).result == EXTRACTION_UNKEPT)
            return &g_array_index(launch->extractions, struct extraction, i);
    return NULL;
}

void launch_observe(struct launch *launch, const char *metric, const char *at, double value) {
    const struct observation observation = {g_intern_string(metric), at, value, false};
    g_array_append_val(launch->observations, observation);
}

static double median_of_repetitions(const struct launch *launch, bool of_work) {
    g_autofree double *values = g_new(double, launch->repetitions->len + 1);
    size_t count = 0;
    for (guint i = 0; i < launch->repetitions->len; i++) {
        const struct repetition *each = &g_array_index(launch->repetitions, struct repetition, i);
        values[count] = of_work ? each->work : each->seconds;
        count += isnan(values[count]) ? 0 : 1;
    }
    return sampling_median(values, count);
}

double launch_value(const struct launch *launch, const char *metric) {
    for (guint i = 0; i < launch->observations->len; i++) {
        const struct observation *each =
            &g_array_index(launch->observations, struct observation, i);
        if (!each->at && strcmp(each->metric, metric) == 0)
            return each->value;
    }
    const bool is_work = strcmp(metric, METRIC_WORK) == 0;
    return is_work || strcmp(metric, METRIC_TIME) == 0 ? median_of_repetitions(launch, is_work)
                                                       : NAN;
}

void launch_forget(struct launch *launch, const char *metric) {
    guint kept = 0;
    for (guint i = 0; i < launch->observations->len; i++) {
        const struct observation each = g_array_index(launch->observations, struct observation, i);
        if (strcmp(each.metric, metric) != 0)
            g_array_index(launch->observations, struct observation, kept++) = each;
    }
    g_array_set_size(launch->observations, kept);
    for (guint i = launch->words->len; i-- > 0;)
        if (g_str_equal(g_array_index(launch->words, struct word, i).name, metric))
            g_array_remove_index(launch->words, i);
}

void launch_forget_all(struct launch *launch) {
    g_clear_pointer(&launch->checksum, g_free);
    g_array_set_size(launch->repetitions, 0);
    g_array_set_size(launch->observations, 0);
    g_array_set_size(launch->words, 0);
}
