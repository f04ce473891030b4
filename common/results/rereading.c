/* readings.csv has the lines that a journal would have for the launches as they were read again. */
#include "common/results/rereading.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/error.h"
#include "common/files.h"
#include "common/reading/pattern.h"
#include "common/reading/rules.h"
#include "common/results/journal.h"
#include "common/text.h"

#define READINGS_FILE "readings.csv"

/* A launch that today's rules have not read. */
struct outdated {
    const struct point *point;
    struct launch **place; /* among the point's launches */
    const struct record *rules;
};

/* It may have printed all the steps that `stop_after` asks for by now. */
static bool may_count_as_cut(const struct launch *launch, const struct keys *keys) {
    return (launch->ending == ENDING_JOB || launch->ending == ENDING_TIMEOUT) &&
           keys_has(keys, &keys->stop_after);
}

static GArray *find_outdated(const GPtrArray *points, GPtrArray *all_rules) {
    GArray *all = g_array_new(false, false, sizeof(struct outdated));
    for (guint i = 0; i < points->len; i++) {
        const struct point *point = points->pdata[i];
        struct record *rules = point->keys.command ? rules_of(&point->keys) : NULL;
        if (rules)
            g_ptr_array_add(all_rules, rules);
        for (guint j = 0; rules && j < point->launches->len; j++) {
            const struct outdated each = {point, (struct launch **)&point->launches->pdata[j],
                                          rules};
            if ((*each.place)->evidence_length &&
                (launch_ended_well(*each.place) || may_count_as_cut(*each.place, &point->keys)) &&
                !rules_have_read(rules, *each.place))
                g_array_append_val(all, each);
        }
    }
    return all;
}

/* Puts the readings in a file in the place of the launches that they bring up to date, and returns
 * the others. `kept` gets the lines of the former. */
static GArray *take_readings(const GArray *outdated, const char *path, GHashTable *by_id,
                             GString *kept) {
    g_autoptr(GHashTable) readings = journal_read_apart(path, by_id);
    GArray *rest = g_array_new(false, false, sizeof(struct outdated));
    for (guint i = 0; i < outdated->len; i++) {
        const struct outdated *each = &g_array_index(outdated, struct outdated, i);
        struct launch *reading = journal_take_twin(readings, each->point, *each->place);
        if (!reading || !rules_have_read(each->rules, reading)) {
            launch_destroy(reading);
            g_array_append_vals(rest, each, 1);
            continue;
        }
        launch_destroy(*each->place);
        *each->place = reading;
        reading->is_reread = true;
        if (!launch_first_unkept(reading)) /* the evidence may yet be copied back */
            journal_format_launch(kept, each->point, reading);
    }
    return rest;
}

/* It has bound no label, so a run must accept it, as if it had been rejected. */
static void read_as_cut(const struct outdated *each, const GArray *outputs) {
    struct launch *launch = *each->place;
    for (guint i = 0; outputs && i < outputs->len; i++) {
        GString *text = g_array_index(outputs, struct output, i).text;
        g_string_truncate(text, text_whole_lines(text->str, text->len));
    }
    record_set(launch->notes, CUT_NOTE, "a time limit");
    g_array_append_vals(launch->repetitions, &(struct repetition){NAN, NAN}, 1);
    rules_read(each->rules, &each->point->keys, outputs, launch);
    const struct extraction *time = launch_extraction(launch, g_intern_string(METRIC_TIME));
    if (time && time->result == EXTRACTION_FOUND) {
        launch->ending = ENDING_EXIT;
        launch->was_rejected = !launch->source;
        g_clear_pointer(&launch->fault, g_free);
        return;
    }
    record_unset(launch->notes, CUT_NOTE);
    launch_forget_all(launch);
    /* These only say that the rules have been tried. */
    for (guint i = 0; i < launch->extractions->len; i++) {
        struct extraction *extraction = &g_array_index(launch->extractions, struct extraction, i);
        *extraction =
            (struct extraction){extraction->name, extraction->rule, .result = EXTRACTION_FOUND};
    }
}

static void reread(const char *folder, const struct outdated *each) {
    struct launch *launch = *each->place;
    g_autofree char *name = evidence_path(launch->run);
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autoptr(GArray) outputs =
        evidence_read(path, launch->evidence_offset, launch->evidence_length);
    if (launch_ended_well(launch))
        rules_read(each->rules, &each->point->keys, outputs, launch);
    else
        read_as_cut(each, outputs);
}

static _Noreturn void reread_share(const char *folder, const GArray *outdated, guint first,
                                   guint stride, int answer) {
    pattern_search_in_this_process();
    GString *line = g_string_new(NULL);
    for (guint i = first; i < outdated->len; i += stride) {
        const struct outdated *each = &g_array_index(outdated, struct outdated, i);
        reread(folder, each);
        journal_format_launch(g_string_truncate(line, 0), each->point, *each->place);
        if (!files_append(answer, line))
            break;
    }
    _exit(0);
}

/* A few children for all are far quicker than one for each search. Returns when they have ended. */
static void reread_in_children(const char *folder, const GArray *outdated, int answer) {
    enum { MOST_CHILDREN = 4 }; /* on a login node, which others use too */
    pid_t children[MOST_CHILDREN];
    const guint count = MIN(MIN(g_get_num_processors(), MOST_CHILDREN), outdated->len);
    for (guint i = 0; i < count; i++)
        if ((children[i] = fork()) == 0)
            reread_share(folder, outdated, i, count, answer);
    for (guint i = 0; i < count; i++)
        while (children[i] > 0 && waitpid(children[i], NULL, 0) < 0 && errno == EINTR)
            ;
}

/* A child ended at this launch. Reading it with a child for each search tells why. */
static bool refuse(const char *folder, const struct outdated *each, GError **error) {
    reread(folder, each);
    const GArray *extractions = (*each->place)->extractions;
    g_autoptr(GString) faults = g_string_new(NULL);
    for (guint i = 0; i < extractions->len; i++)
        if (g_array_index(extractions, struct extraction, i).fault)
            g_string_append_printf(faults, ": %s",
                                   g_array_index(extractions, struct extraction, i).fault);
    g_autofree char *title = point_title(each->point);
    return bad_input(error, "cannot read the stored output of %s again%s", title, faults->str);
}

bool rereading_run(const char *folder, const GPtrArray *points, GHashTable *by_id,
                   GString **unsaved, GError **error) {
    g_autoptr(GPtrArray) rules = g_ptr_array_new_with_free_func((GDestroyNotify)record_destroy);
    g_autoptr(GArray) outdated = find_outdated(points, rules);
    if (outdated->len == 0)
        return true;
    g_autofree char *saved = g_build_filename(folder, READINGS_FILE, NULL);
    g_autoptr(GString) lines = g_string_new(NULL);
    g_autoptr(GArray) unread = take_readings(outdated, saved, by_id, lines);
    if (unread->len == 0)
        return true;
    const int answer = memfd_create("readings", MFD_CLOEXEC);
    if (answer < 0)
        return files_fail(error, "cannot make", "a file in memory");
    fcntl(answer, F_SETFL, O_APPEND);
    reread_in_children(folder, unread, answer);
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", answer);
    g_autoptr(GArray) failed = take_readings(unread, path, by_id, lines);
    close(answer);
    *unsaved = g_steal_pointer(&lines);
    return failed->len == 0 || refuse(folder, &g_array_index(failed, struct outdated, 0), error);
}

bool rereading_save(const char *folder, const GString *unsaved, GError **error) {
    g_autofree char *path = g_build_filename(folder, READINGS_FILE, NULL);
    return !unsaved || text_write_file(path, unsaved->str, unsaved->len, error);
}
