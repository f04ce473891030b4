/* The part of the trace that tells which MPI starts, and how many ranks it really has: see
 * common/world.h. */
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/world.h"
#include "drivers/rank/mpi_kinds.h"

#define EXPORTED __attribute__((visibility("default")))

/* An old C library has these only in programs that link libdl, as those with a real MPI do. For
 * the others, see trace.c. */
// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming)
void *_dl_sym(void *handle, const char *name, void *caller);
#pragma weak _dl_sym
#pragma weak dladdr
#pragma weak dlinfo
#pragma weak dlopen
#pragma weak dlsym

/* The first object that has the name, or whose libraries have it. That finds the program's own copy
 * of a variable, and the MPI of a plug-in such as mpi4py, which the global scope lacks. */
static void *find(const char *name, const void *ours) {
    struct link_map *object = NULL;
    for (dlinfo(dlopen(NULL, RTLD_LAZY), RTLD_DI_LINKMAP, &object); object;
         object = object->l_next) {
        void *scope = dlopen(*object->l_name ? object->l_name : NULL, RTLD_LAZY | RTLD_NOLOAD);
        void *found = scope ? dlsym(scope, name) : NULL;
        if (found && found != ours)
            return found;
    }
    return NULL;
}

/* An MPI of no known kind would abort on any handle, so for it the answer is 0. */
static uintptr_t world_of(void *library) {
    const struct mpi_kind *kind = mpi_kinds;
    while (kind->mark && !dlsym(library, kind->mark))
        kind++;
    return kind->world.variable ? (uintptr_t)find(kind->world.variable, NULL) : kind->world.number;
}

/* A process may hold several MPIs, or stubs, so all is asked of one. NULL if none is real. */
static void *find_library(struct world_entry *entry) {
    enum { LONGEST_VERSION = 8192 }; /* MPI_MAX_LIBRARY_VERSION_STRING, which is largest in MPICH */
    void *function = find("PMPI_Initialized", NULL);
    Dl_info info;
    char text[LONGEST_VERSION] = "";
    if (!function || !dladdr(function, &info) || !realpath(info.dli_fname, text))
        return NULL;
    memcpy(entry->library, text, sizeof entry->library - 1);
    void *library = dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
    int (*const ask_version)(char *, int *) =
        library ? dlsym(library, "PMPI_Get_library_version") : NULL;
    if (ask_version && ask_version(text, &(int){0}) == 0)
        memcpy(entry->version, text, sizeof entry->version - 1);
    return library;
}

static int world_size(void *library) {
    int (*const ask_started)(int *) = library ? dlsym(library, "PMPI_Initialized") : NULL;
    int has_started = 0, size = 0;
    if (!ask_started || ask_started(&has_started) != 0 || !has_started)
        return WORLD_UNKNOWN;
    int (*const ask_size)(uintptr_t, int *) = dlsym(library, "PMPI_Comm_size");
    const uintptr_t world = ask_size ? world_of(library) : 0;
    return world && ask_size(world, &size) == 0 ? size : WORLD_UNKNOWN;
}

static void report(const char *path, const struct world_entry *entry) {
    const int file = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    if (file >= 0) {
        (void)!write(file, entry, sizeof *entry);
        close(file);
    }
    if (entry->has_stopped)
        _exit(1);
}

/* strtol would need glibc 2.38 where it is compiled with that one's headers. */
static int count_of(const char *digits) {
    int count = 0;
    for (; digits && *digits; digits++)
        count = count * 10 + (*digits - '0');
    return count;
}

/* MPI_Init ignores the last two arguments. */
typedef int init_function(int *argc, char ***argv, int required, int *provided);

/* A profiling tool that comes after us in the search order still gets its call. */
static int start_mpi(const char *name, init_function *ours, int *argc, char ***argv, int required,
                     int *provided) {
    init_function *next = dlsym ? dlsym(RTLD_NEXT, name) : _dl_sym(RTLD_NEXT, name, (void *)find);
    if (!next && dlsym)
        next = find(name, ours);
    const char *folder = dlsym ? getenv(WORLD_FOLDER) : NULL;
    char path[PATH_MAX];
    if (!next || !folder || strlen(folder) + HOST_NAME_MAX + 1 >= sizeof path)
        return next ? next(argc, argv, required, provided) : -1;
    gethostname(stpcpy(stpcpy(path, folder), "/"), HOST_NAME_MAX + 1);
    unsetenv(WORLD_FOLDER); /* what this process starts is no rank */

    /* A script may run a tool alone on purpose, and must then hide the launcher from it. */
    const bool is_rank = getenv("PMIX_RANK") || getenv("PMI_RANK") || getenv("SLURM_PROCID") ||
                         getenv("FLUX_TASK_RANK");
    const int ranks = count_of(getenv(WORLD_RANKS));
    const char *expected = getenv(WORLD_LIBRARY);
    struct world_entry entry = {.size = WORLD_STARTING};
    void *library = find_library(&entry);
    entry.has_stopped = is_rank && library && expected && strcmp(entry.library, expected) != 0;
    report(path, &entry);
    const int result = next(argc, argv, required, provided);
    if (result == 0) {
        entry.size = world_size(library);
        entry.has_stopped = is_rank && ranks && entry.size > 0 && entry.size != ranks;
        report(path, &entry);
    }
    return result;
}

/* Fortran's bindings call the names that start with P. */
#define WRAP(name)                                                                                 \
    EXPORTED init_function name;                                                                   \
    EXPORTED int name(int *argc, char ***argv, int required, int *provided) {                      \
        return start_mpi(#name, name, argc, argv, required, provided);                             \
    }

WRAP(MPI_Init)
WRAP(PMPI_Init)
WRAP(MPI_Init_thread)
WRAP(PMPI_Init_thread)
