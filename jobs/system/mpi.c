/* What can be told of an MPI from its files. */
#include "jobs/system/mpi.h"

#include <stdlib.h>
#include <unistd.h>

#include "common/files.h"
#include "common/text.h"
#include "jobs/system/process.h"

#define LIBRARY "/libmpi(?:ch|_abi|_cray|_gnu|_intel)?(?:_\\d+)?\\.so[.0-9]*"

bool mpi_is_library(const char *path) {
    return g_regex_match_simple(LIBRARY "$", path, G_REGEX_RAW, 0);
}

const char *mpi_library_of(const char *program, const char *const *environment) {
    static GHashTable *known;
    known = known ? known : g_hash_table_new(NULL, NULL);
    const char *folders = environment ? g_environ_getenv((char **)environment, "LD_LIBRARY_PATH")
                                      : g_getenv("LD_LIBRARY_PATH");
    g_autofree char *both = g_strconcat(program, "\n", folders, NULL);
    const char *question = g_intern_string(both);
    if (!g_hash_table_contains(known, question)) {
        const char *const arguments[] = {"ldd", program, NULL};
        g_autoptr(Process) ldd = process_run(&(struct process_request){
            .arguments = arguments, .environment = environment, .timeout = 60});
        g_autofree char *path = text_capture(" => (.*" LIBRARY ") \\(", ldd->out->str);
        g_hash_table_insert(known, (char *)question, (char *)g_intern_string(path));
    }
    return g_hash_table_lookup(known, question);
}

const char *mpi_library_of_shoal(const char *const *environment) {
    g_autofree char *probe = files_beside_program("shoal-probe");
    return mpi_library_of(probe, environment);
}

bool mpi_is_shoals(const char *library, const char *const *environment) {
    const char *ours = mpi_library_of_shoal(environment);
    return ours && files_are_one(library, ours);
}

/* Debian's MPIs share /usr, where mpiexec may be either's. */
const char *mpi_launcher_of(const char *library) {
    g_autofree char *real = realpath(library, NULL);
    g_autofree char *prefix = text_capture("^(.*)/lib(?:64)?/", real ? real : library);
    if (!prefix)
        return NULL;
    const char *family = strstr(library, "/libmpich") ? ".mpich" : ".openmpi";
    g_autofree char *path =
        g_strconcat(prefix, "/bin/mpiexec", g_str_equal(prefix, "/usr") ? family : "", NULL);
    return access(path, X_OK) == 0 ? g_intern_string(path) : NULL;
}

/* "Open MPI v5.0.8, package: ...", "MPICH Version:\t4.3.0", "Intel(R) MPI Library 2021.16 for ..."
 * or "MPI VERSION    : CRAY MPICH version 8.1.28.29 (ANL base 3.4a2)". */
const char *mpi_name(const char *version) {
    g_autoptr(GRegex) filler = g_regex_new(
        "^MPI VERSION\\s*:|\\(R\\)| Library|\\s+[Vv]ersion\\s*:?|\\bv(?=\\d)|\\s+(?=\\s)|\\n.*",
        G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
    g_autofree char *plain = g_regex_replace_literal(filler, version, -1, 0, "", 0, NULL);
    g_autofree char *name = text_capture("^(.*?\\d\\.[\\w.]+)", g_strdelimit(plain, "\t", ' '));
    g_autofree char *line = text_one_line(g_strstrip(name ? name : plain));
    return *line ? g_intern_string(line) : NULL;
}

const char *mpi_name_of_shoal(const char *const *environment) {
    g_autofree char *probe = files_beside_program("shoal-probe");
    g_autoptr(Process) process = process_run(&(struct process_request){
        .arguments = (const char *[]){probe, "--version", NULL}, .environment = environment});
    return mpi_name(process->out->str);
}
