#include "drivers/rank/sampler/memory.h"

#include "common/files.h"
#include "drivers/rank/clock.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The pause after each kind of work, as a multiple of the CPU time that it took. */
enum { AFTER_GLANCE = 200, AFTER_LOOK = 50, UNTIL_CHECK = 500 };

static int64_t own_cpu_time(void) {
    return (int64_t)clock() * (1000000000 / CLOCKS_PER_SEC);
}

static GArray *family_of(pid_t root) {
    GArray *family = g_array_append_val(g_array_new(false, false, sizeof(pid_t)), root);
    for (guint i = 0; i < family->len; i++) {
        g_autofree char *folder = g_strdup_printf("/proc/%d/task", g_array_index(family, pid_t, i));
        g_autoptr(GPtrArray) threads = files_list(folder, "", NULL);
        for (guint t = 0; threads && t < threads->len; t++) {
            g_autofree char *path = g_strconcat(threads->pdata[t], "/children", NULL), *text = NULL;
            char *rest = g_file_get_contents(path, &text, NULL, NULL) ? text : NULL;
            for (pid_t child = 0; rest && (child = (pid_t)strtol(rest, &rest, 10)) > 0;)
                g_array_append_val(family, child);
        }
    }
    return family;
}

/* Empty if the process has ended. */
static char *read_part(pid_t process, const char *name) {
    g_autofree char *path = g_strdup_printf("/proc/%d/%s", process, name);
    char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? text : g_strdup("");
}

static double bytes_after(const char *text, const char *label) {
    const char *found = strstr(text, label);
    return found ? 1024 * g_ascii_strtod(found + strlen(label), NULL) : 0;
}

/* Linux goes through all of the processes' pages for this. */
static void look(struct memory_watch *watch, const GArray *family) {
    const int64_t start = own_cpu_time();
    double sum = 0;
    for (guint i = 0; i < family->len; i++) {
        g_autofree char *text = read_part(g_array_index(family, pid_t, i), "smaps_rollup");
        const double own = bytes_after(text, "\nPss:");
        sum += own;
        watch->shared = fmax(watch->shared, bytes_after(text, "\nRss:") - own);
    }
    watch->peak = fmax(watch->peak, sum);
    const int64_t cost = own_cpu_time() - start;
    watch->next_look = clock_nanoseconds() + AFTER_LOOK * cost;
    watch->next_check = clock_nanoseconds() + UNTIL_CHECK * cost;
}

void memory_watch_update(struct memory_watch *watch, pid_t root) {
    const int64_t now = clock_nanoseconds(), start = own_cpu_time();
    if (now < watch->next_glance || now < watch->next_look)
        return;
    g_autoptr(GArray) family = family_of(root);
    double resident = 0;
    for (guint i = 0; i < family->len; i++) {
        g_autofree char *text = read_part(g_array_index(family, pid_t, i), "status");
        resident += bytes_after(text, "\nVmRSS:");
    }
    watch->next_glance = now + AFTER_GLANCE * (own_cpu_time() - start);
    if (resident > 1.02 * watch->resident || now >= watch->next_check) {
        watch->resident = fmax(watch->resident, resident);
        look(watch, family);
    }
}

double memory_watch_peak(const struct memory_watch *watch, double largest) {
    return fmax(watch->peak, largest - watch->shared);
}
