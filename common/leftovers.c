/* The processes that a command leaves behind when it ends. */
#include "common/leftovers.h"

#include <signal.h>
#include <stdbool.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "common/load.h"
#include "common/text.h"

/* Seconds from the command's end. A process that hangs in the kernel cannot be killed. */
static const double WORK_LIMIT = 0.25, HELPER_LIMIT = 2, KILL_LIMIT = 3;

/* Command lines of processes that serve a program, and end once they notice that it has. */
static const char helpers[] =
    "^(\\S*/)?(tee|orted|prted?|hydra_pmi_proxy|squashfuse\\w*|torch_shm_manager)( |$)"
    "|^\\S*python\\S* .*(multiprocessing|loky\\.backend)\\.(\\w+_tracker|forkserver) import main";

static bool is_child(idtype_t kind, pid_t id) {
    return waitid(kind, (id_t)id, &(siginfo_t){0}, WEXITED | WNOHANG | WNOWAIT) == 0;
}

GArray *leftovers_children(void) {
    GArray *children = g_array_new(false, false, sizeof(pid_t));
    g_autoptr(GDir) listing = is_child(P_ALL, 0) ? g_dir_open("/proc", 0, NULL) : NULL;
    for (const char *name = NULL; listing && (name = g_dir_read_name(listing));) {
        const pid_t id = (pid_t)g_ascii_strtoll(name, NULL, 10);
        if (id > 0 && is_child(P_PID, id))
            g_array_append_val(children, id);
    }
    return children;
}

enum { LONGEST_NAME = 60 };

struct leftover {
    pid_t id;
    enum { LEFTOVER_UNSEEN, LEFTOVER_WORK, LEFTOVER_HELPER, LEFTOVER_SPARED } kind;
    char name[4 * LONGEST_NAME + 1]; /* a byte may be shown as four */
};

static struct leftover *find(GArray *known, pid_t id) {
    guint i = 0;
    while (i < known->len && g_array_index(known, struct leftover, i).id != id)
        i++;
    if (i == known->len)
        g_array_append_vals(known, &(struct leftover){.id = id}, 1);
    return &g_array_index(known, struct leftover, i);
}

/* A process may still become another program. One that is ending has no command line. */
static void identify(struct leftover *child) {
    g_autofree char *path = g_strdup_printf("/proc/%d/cmdline", (int)child->id);
    g_autofree char *line = NULL;
    gsize length = 0;
    if (!g_file_get_contents(path, &line, &length, NULL) || length == 0)
        return;
    for (gsize i = 0; i + 1 < length; i++)
        if (!line[i])
            line[i] = ' ';
    child->kind =
        g_regex_match_simple(helpers, line, G_REGEX_RAW, 0) ? LEFTOVER_HELPER : LEFTOVER_WORK;
    g_autofree char *start = g_utf8_make_valid(line, (gssize)MIN(length - 1, LONGEST_NAME));
    g_autofree char *shown = text_one_line(start);
    g_strlcpy(child->name, shown, sizeof child->name);
}

static void blame(struct leftovers *all, const struct leftover *child, const char *what) {
    if (!*all->fault)
        g_snprintf(all->fault, sizeof all->fault,
                   "the command ended, but left \"%s\" running%s; make it `wait` for its "
                   "background jobs or end them, and note that sh reads &> as &",
                   child->name, what);
}

/* Returns whether it had ended. A filter such as grep may fail harmlessly, so an exit code matters
 * only for work that took most of the launch's time. */
static bool reap(const struct leftover *child, double late, double command_seconds,
                 struct leftovers *all) {
    int status = 0;
    struct rusage used = {0};
    if (wait4(child->id, &status, WNOHANG, &used) == 0)
        return false;
    if (child->kind != LEFTOVER_WORK || *all->fault)
        return true;
    all->seconds = late;
    all->cpu_seconds += usage_cpu_seconds(&used);
    all->peak_memory = MAX(all->peak_memory, (uint64_t)used.ru_maxrss * 1024);
    if (status != 0 && late > command_seconds)
        blame(all, child, ", which then failed");
    return true;
}

/* A script that kills its monitor or its watchdog leaves their `sleep` behind. That is no work,
 * unless the command did next to nothing else. */
static bool is_idle(const struct leftover *child, double command_seconds) {
    return command_seconds > 1 &&
           g_regex_match_simple("^(\\S*/)?sleep ", child->name, G_REGEX_RAW, 0);
}

static void limit(struct leftover *child, double late, double command_seconds,
                  struct leftovers *all) {
    identify(child);
    if (is_idle(child, command_seconds)) {
        child->kind = LEFTOVER_HELPER;
        kill(child->id, SIGKILL);
    }
    if (child->kind == LEFTOVER_WORK && late > WORK_LIMIT)
        blame(all, child, "");
    if (*all->fault || late > HELPER_LIMIT)
        kill(child->id, SIGKILL);
}

struct leftovers leftovers_await(double command_seconds, const GArray *spared) {
    struct leftovers all = {0};
    if (!is_child(P_ALL, 0))
        return all;
    const gint64 start = g_get_monotonic_time();
    g_autoptr(GArray) known = g_array_new(false, false, sizeof(struct leftover));
    for (guint i = 0; spared && i < spared->len; i++)
        find(known, g_array_index(spared, pid_t, i))->kind = LEFTOVER_SPARED;
    sigset_t ended;
    sigemptyset(&ended);
    sigaddset(&ended, SIGCHLD);
    for (;;) {
        const double late = (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
        g_autoptr(GArray) children = leftovers_children();
        /* One that has just ended may have left children of its own, so we then look again. */
        bool has_found = false, has_reaped = false;
        for (guint i = 0; i < children->len; i++) {
            struct leftover *child = find(known, g_array_index(children, pid_t, i));
            if (child->kind == LEFTOVER_SPARED)
                continue;
            has_found = true;
            if (reap(child, late, command_seconds, &all))
                has_reaped = true;
            else
                limit(child, late, command_seconds, &all);
        }
        if (!has_found || late > KILL_LIMIT)
            return all;
        if (!has_reaped)
            sigtimedwait(&ended, NULL, &(struct timespec){.tv_nsec = 50000000});
    }
}
