/* The variables that tell a user's program how many OpenMP threads to start, and where.
 *
 * An OpenMP library binds the main thread to the first place, libgomp even as it loads. Every POSIX
 * thread and child process then inherits that place. So the first place is all of the rank's CPUs,
 * unless the program can have no workers but OpenMP's. The other threads get one CPU each, which
 * leaves the first to the main thread. */
#include "drivers/rank/place/openmp.h"

#include "common/error.h"
#include "common/number.h"

#include <inttypes.h>
#include <link.h>
#include <string.h>

/* ---- Our own OpenMP library ---- */

/* The counters' code links one, which binds us as it loads if the user's variables say so. The
 * program would inherit that. So we note our CPUs before any library starts, and return to them. */
static cpu_set_t given[8]; /* room for 8,192 CPUs, the most that Linux supports */

static void note_cpus(void) {
    sched_getaffinity(0, sizeof given, given);
}

__attribute__((section(".preinit_array"), used)) static void (*const first_call)(void) = note_cpus;

__attribute__((constructor)) static void return_to_cpus(void) {
    sched_setaffinity(0, sizeof given, given);
}

/* ---- What a program links ---- */

static bool read_part(GMappedFile *file, uint64_t offset, void *part, size_t size) {
    const size_t length = g_mapped_file_get_length(file);
    return offset <= length && size <= length - offset &&
           memcpy(part, g_mapped_file_get_contents(file) + offset, size);
}

/* The names of its libraries and of the functions that it takes from them, a line each. NULL for a
 * script or a static program. */
static char *read_linked_names(const char *path) {
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
    ElfW(Ehdr) header;
    if (!file || !read_part(file, 0, &header, sizeof header) ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return NULL;
    ElfW(Shdr) section = {0};
    for (size_t i = 0; section.sh_type != SHT_DYNSYM; i++)
        if (i == header.e_shnum ||
            !read_part(file, header.e_shoff + i * sizeof section, &section, sizeof section))
            return NULL;
    if (!read_part(file, header.e_shoff + section.sh_link * sizeof section, &section,
                   sizeof section) ||
        section.sh_size > g_mapped_file_get_length(file))
        return NULL;
    g_autofree char *names = g_malloc0(section.sh_size + 1);
    if (!read_part(file, section.sh_offset, names, section.sh_size))
        return NULL;
    for (size_t i = 0; i < section.sh_size; i++)
        if (!names[i])
            names[i] = '\n';
    return g_steal_pointer(&names);
}

/* It opens parallel regions, calls nothing that starts a thread or a process, and links only the
 * libraries of its language, of OpenMP and of MPI. */
static bool has_only_openmp_workers(const char *program) {
    static const char regions[] = "^(GOMP_parallel|__kmpc_fork_call)";
    static const char other_workers[] =
        "^(pthread_create|thrd_create|_ZNSt6thread|v?fork$|clone$|system$|popen$|posix_spawn"
        "|f?exec[lv]|dlm?open|_gfortran_(execute_command_line|system(_sub)?$))"
        "|^(?!lib(c|m|mvec|dl|rt|pthread|gcc_s|stdc\\+\\+|c\\+\\+(abi)?|gfortran|quadmath"
        "|gomp|omp|iomp5|mpi\\w*)\\.so|ld).*\\.so(\\.|$)";
    const GRegexCompileFlags flags = G_REGEX_MULTILINE | G_REGEX_RAW;
    g_autofree char *path = g_find_program_in_path(program);
    g_autofree char *names =
        path && g_file_test(path, G_FILE_TEST_IS_REGULAR) ? read_linked_names(path) : NULL;
    return names && g_regex_match_simple(regions, names, flags, 0) &&
           !g_regex_match_simple(other_workers, names, flags, 0);
}

/* ---- The variables ---- */

bool openmp_check_limit(uint64_t threads, GError **error) {
    const char *limit = g_getenv("OMP_THREAD_LIMIT");
    const uint64_t most = limit ? g_ascii_strtoull(limit, NULL, 10) : 0;
    return most == 0 || most >= threads ||
           failure(error, "OMP_THREAD_LIMIT=%s leaves fewer threads than the %" PRIu64 " asked for",
                   limit, threads);
}

static char *places_of(const struct binding *binding, bool first_has_all) {
    const GArray *choice = binding_choice(binding);
    const unsigned first = g_array_index(choice, unsigned, 0);
    GString *places = g_string_new(NULL);
    g_string_append_printf(places, "{%u", first);
    g_autoptr(CpuSet) others = binding_cpus(binding);
    hwloc_bitmap_clr(others, first);
    for (int cpu = -1; first_has_all && (cpu = hwloc_bitmap_next(others, cpu)) >= 0;)
        g_string_append_printf(places, ",%d", cpu);
    for (guint i = 1; i < choice->len; i++)
        g_string_append_printf(places, "},{%u", g_array_index(choice, unsigned, i));
    return g_string_free(g_string_append_c(places, '}'), false);
}

void openmp_set_up(const struct rank *rank, const char *program, bool is_pool) {
    static const char *const inherited[] = {"OMP_PLACES", "OMP_PROC_BIND", "GOMP_CPU_AFFINITY",
                                            "KMP_AFFINITY"};
    const uint64_t threads = rank->keys->threads;
    g_setenv("OMP_NUM_THREADS", number_count(threads).text, true);
    g_setenv("OMP_DYNAMIC", "false", true);
    if (!binding_choice(rank->binding) || binding_is_simulated(rank->binding))
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(inherited); i++)
        g_unsetenv(inherited[i]);
    if (is_pool)
        return;
    g_autofree char *places =
        places_of(rank->binding, threads > 1 && !has_only_openmp_workers(program));
    g_setenv("OMP_PLACES", places, true);
    g_setenv("OMP_PROC_BIND", "close", true);
}
