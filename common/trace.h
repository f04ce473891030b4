/* What Shoal and its preloaded library, drivers/rank/trace/, agree on. The library links only the C
 * library, so all is here.
 *
 * Each process of a launch appends entries to the file that TRACE_VARIABLE names or, if that ends
 * in a slash, to the file of its host in that folder. An entry is its kind, a path and a NUL.
 *
 * Files that a process opens count only in the folder of its script, and in the folders that
 * TRACE_FOLDERS names. Those follow each other directly, each with a slash at both ends. */
#pragma once

#include <stdbool.h>
#include <string.h>

#define TRACE_VARIABLE "SHOAL_TRACE"
#define TRACE_FOLDERS "SHOAL_TRACE_FOLDERS"
#define TRACE_AT_ONCE "SHOAL_TRACE_AT_ONCE" /* set if a process may be killed in a good launch */
#define TRACE_MEMORY "shoal-trace" /* the name of a trace in memory, reached through /proc */
#define TRACE_LIBRARY "libshoal-trace.so"
#define LINES_LIBRARY "libshoal-lines.so" /* which is no more the program's than the trace is */

enum trace_kind {
    TRACE_PROGRAM = 'P', /* or a script */
    TRACE_LIBRARY_LINKED = 'L',
    TRACE_LIBRARY_OPENED = 'O', /* by dlopen */
    TRACE_READ = 'R',
    TRACE_WRITTEN = 'W',
};

/* Whether a file came with the operating system. */
static inline bool trace_is_system(const char *path) {
    static const char *const folders[] = {"/lib/", "/lib64/", "/bin/", "/sbin/"};
    const char *rest = strncmp(path, "/usr/", strlen("/usr/")) == 0 ? path + strlen("/usr") : path;
    for (size_t i = 0; i < sizeof folders / sizeof *folders; i++)
        if (strncmp(rest, folders[i], strlen(folders[i])) == 0)
            return true;
    return false;
}

/* What AddressSanitizer needs to start after a preloaded library. */
#define TRACE_ASAN_OPTION "verify_asan_link_order=0"

/* Whether a program takes its first operand for a script. A version after its name is ignored. */
static inline bool trace_is_interpreter(const char *program) {
    static const char *const names[] = {"sh",   "bash", "dash",  "zsh",     "python", "perl",
                                        "ruby", "node", "julia", "Rscript", "lua"};
    const char *name = strrchr(program, '/') ? strrchr(program, '/') + 1 : program;
    const size_t length = strcspn(name, "0123456789.");
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (strlen(names[i]) == length && strncmp(name, names[i], length) == 0)
            return strspn(name + length, "0123456789.") == strlen(name + length);
    return false;
}

/* How a container's image starts. Apptainer opens it in a way that the library cannot see. */
#define TRACE_IMAGE_START "#!/usr/bin/env run-singularity"

/* The words after "apptainer exec" or "apptainer run", among which is its image; else NULL. */
static inline char *const *trace_container_words(char *const *words) {
    const char *name = !*words ? "" : strrchr(*words, '/') ? strrchr(*words, '/') + 1 : *words;
    if (strcmp(name, "apptainer") != 0 && strcmp(name, "singularity") != 0)
        return NULL;
    while (*words && strcmp(*words, "exec") != 0 && strcmp(*words, "run") != 0)
        words++;
    return *words ? words + 1 : NULL;
}
