/* The part of the trace that tells how many ranks MPI really has: see common/world.h. */
#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/world.h"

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

/* MPI_COMM_WORLD is a variable's address in Open MPI, and a number in MPICH's family and in the
 * standard ABI. Another MPI would abort on any of these, so for it the answer is 0. */
static uintptr_t world_of(void *library) {
    enum { MPICH_WORLD = 0x44000000, STANDARD_WORLD = 0x101 };
    return dlsym(library, "ompi_mpi_comm_world")    ? (uintptr_t)find("ompi_mpi_comm_world", NULL)
           : dlsym(library, "MPIR_Dup_fn")          ? MPICH_WORLD
           : dlsym(library, "PMPI_Abi_get_version") ? STANDARD_WORLD
                                                    : 0;
}

/* A process may hold several MPIs, or stubs, so all is asked of one. */
static int world_size(void) {
    int (*const ask_started)(int *) = find("PMPI_Initialized", NULL);
    int has_started = 0, size = 0;
    Dl_info info;
    if (!ask_started || ask_started(&has_started) != 0 || !has_started ||
        !dladdr(ask_started, &info))
        return WORLD_UNKNOWN;
    void *library = dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
    int (*const ask_size)(uintptr_t, int *) = library ? dlsym(library, "PMPI_Comm_size") : NULL;
    const uintptr_t world = ask_size ? world_of(library) : 0;
    return world && ask_size(world, &size) == 0 ? size : WORLD_UNKNOWN;
}

static void report(const char *path, int size) {
    const int file = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    if (file >= 0) {
        (void)!write(file, &size, sizeof size);
        close(file);
    }
}

/* MPI_Init ignores the last two arguments. */
typedef int init_function(int *argc, char ***argv, int required, int *provided);

/* A profiling tool that comes after us in the search order still gets its call. */
static int start_mpi(const char *name, init_function *ours, int *argc, char ***argv, int required,
                     int *provided) {
    init_function *next = dlsym ? dlsym(RTLD_NEXT, name) : _dl_sym(RTLD_NEXT, name, (void *)find);
    if (!next && dlsym)
        next = find(name, ours);
    const char *path = dlsym ? getenv(WORLD_VARIABLE) : NULL;
    if (path)
        report(path, WORLD_STARTING);
    const int result = next ? next(argc, argv, required, provided) : -1;
    if (path && result == 0)
        report(path, world_size());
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
