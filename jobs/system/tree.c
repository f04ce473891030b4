/* The descendants of a process, found through /proc. */
#include "jobs/system/tree.h"

#include <glib.h>
#include <signal.h>
#include <stdbool.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

struct process_entry {
    pid_t process, parent;
    bool is_zombie;
};

static GArray *list_processes(void) {
    GArray *all = g_array_new(false, false, sizeof(struct process_entry));
    g_autoptr(GDir) listing = g_dir_open("/proc", 0, NULL);
    for (const char *name = NULL; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename("/proc", name, "stat", NULL);
        g_autofree char *text = NULL;
        if (!g_ascii_isdigit(*name) || !g_file_get_contents(path, &text, NULL, NULL))
            continue;
        /* "PID (NAME) STATE PARENT ...", where the name may hold anything. */
        const char *rest = strrchr(text, ')');
        if (!rest || strlen(rest) < strlen(") S 1"))
            continue;
        const struct process_entry entry = {(pid_t)g_ascii_strtoll(name, NULL, 10),
                                            (pid_t)g_ascii_strtoll(rest + strlen(") S"), NULL, 10),
                                            rest[2] == 'Z'};
        g_array_append_val(all, entry);
    }
    return all;
}

size_t tree_signal(pid_t root, int signal) {
    g_autoptr(GArray) all = list_processes();
    g_autoptr(GArray) family = g_array_new(false, false, sizeof(pid_t));
    g_array_append_val(family, root);
    size_t living = 0;
    for (guint i = 0; i < family->len && family->len <= all->len; i++) {
        for (guint j = 0; j < all->len; j++) {
            const struct process_entry *entry = &g_array_index(all, struct process_entry, j);
            if (entry->parent != g_array_index(family, pid_t, i))
                continue;
            g_array_append_val(family, entry->process);
            living += kill(entry->process, signal) == 0 && !entry->is_zombie;
        }
    }
    return living;
}

void tree_clear(void) {
    /* A process that hangs in the kernel cannot be killed, and must not hang us too. */
    enum { TRIES = 500, PAUSE_US = 10000 };
    for (int i = 0; i < TRIES; i++) {
        pid_t reaped = 0;
        do
            reaped = waitpid(-1, NULL, WNOHANG);
        while (reaped > 0);
        if (reaped < 0)
            return;
        if (tree_signal(getpid(), SIGKILL))
            g_usleep(PAUSE_US);
    }
}
