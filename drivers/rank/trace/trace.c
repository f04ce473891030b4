/* A preloaded library that tells Shoal what a launch starts: see common/trace.h. It works only when
 * a process starts, ends, starts another or unloads a library, so no call in between passes through
 * it. It allocates nothing, since it also runs between vfork and exec. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "common/trace.h"

#define EXPORTED __attribute__((visibility("default")))

static char trace_path[PATH_MAX]; /* kept, as a program may clear its environment */
static size_t linked_objects;     /* how many were there at the start */

static struct {
    __typeof__(execve) *execve;
    __typeof__(execv) *execv, *execvp;
    __typeof__(dlclose) *dlclose;
} real;

/* Another library's constructor may call us before our own has run. */
static void find_real_functions(void) {
    if (real.dlclose)
        return;
    real.execve = (__typeof__(execve) *)dlsym(RTLD_NEXT, "execve");
    real.execv = (__typeof__(execv) *)dlsym(RTLD_NEXT, "execv");
    real.execvp = (__typeof__(execv) *)dlsym(RTLD_NEXT, "execvp");
    real.dlclose = (__typeof__(dlclose) *)dlsym(RTLD_NEXT, "dlclose");
}

/* Entries wait here until the process has started or ends: a write to a shared file system is slow.
 */
static char waiting[1 << 16];
static atomic_size_t waiting_length;

enum { LONGEST_ENTRY = 2 * PATH_MAX + 2 };

/* Returns its length; 0 for a path that no file can have. */
static size_t format_entry(char entry[LONGEST_ENTRY], enum trace_kind kind, const char *path) {
    char *end = entry + 1;
    *entry = (char)kind;
    if (strlen(path) >= PATH_MAX || (*path != '/' && !getcwd(end, PATH_MAX)))
        return 0;
    if (*path != '/')
        end = stpcpy(end + strlen(end), "/");
    return (size_t)(stpcpy(end, path) + 1 - entry);
}

/* In one write, so that the entries of several processes do not mingle. */
static void send_entries(const char *entries, size_t length) {
    const int before = errno;
    const int trace = length && *trace_path
                          ? open(trace_path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666)
                          : -1;
    if (trace >= 0 && write(trace, entries, length) < 0)
        *trace_path = '\0';
    if (trace >= 0)
        close(trace);
    errno = before;
}

static void report_now(enum trace_kind kind, const char *path) {
    char entry[LONGEST_ENTRY];
    send_entries(entry, format_entry(entry, kind, path));
}

static void report(enum trace_kind kind, const char *path) {
    char entry[LONGEST_ENTRY];
    const size_t length = format_entry(entry, kind, path);
    size_t at = waiting_length;
    while (at + length <= sizeof waiting)
        if (atomic_compare_exchange_weak(&waiting_length, &at, at + length)) {
            memcpy(waiting + at, entry, length);
            return;
        }
    send_entries(entry, length);
}

struct walk {
    enum trace_kind kind;
    size_t first, count;
};

static int report_object(struct dl_phdr_info *object, size_t size, void *state) {
    (void)size;
    struct walk *walk = state;
    const char *path = object->dlpi_name;
    if (walk->count++ >= walk->first && strchr(path, '/') && !trace_is_system(path) &&
        !strstr(path, TRACE_LIBRARY))
        report(walk->kind, path);
    return 0;
}

/* What an interpreter would take for its script. */
static const char *first_operand(char *const *words) {
    for (; *words && **words == '-'; words++)
        if (strcmp(*words, "-c") == 0 || strcmp(*words, "-m") == 0)
            return NULL;
    return *words;
}

/* For a script, the name that was started is the script's, and the executable its interpreter. */
static void report_self(char *const *arguments) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel's way to give an address
    const char *started = (const char *)getauxval(AT_EXECFN), *operand = first_operand(arguments);
    char executable[PATH_MAX];
    const ssize_t length = readlink("/proc/self/exe", executable, sizeof executable - 1);
    executable[length > 0 ? length : 0] = '\0';
    if (started)
        report(TRACE_PROGRAM, started);
    if (length > 0)
        report(TRACE_PROGRAM, executable);
    if (operand && started && trace_is_interpreter(started))
        report(TRACE_PROGRAM, operand);
}

/* The variable may travel to another machine, where the same path in /proc is some other file. */
static bool is_trace(const char *path) {
    static const char expected[] = "/memfd:" TRACE_MEMORY;
    char target[sizeof expected - 1];
    return strncmp(path, "/proc/", strlen("/proc/")) != 0 ||
           (readlink(path, target, sizeof target) == sizeof target &&
            memcmp(target, expected, sizeof target) == 0);
}

__attribute__((constructor)) static void start(int argc, char **argv) {
    const int before = errno;
    const char *path = getenv(TRACE_VARIABLE);
    if (path && *path && strlen(path) + HOST_NAME_MAX < sizeof trace_path && is_trace(path)) {
        char *end = stpcpy(trace_path, path);
        if (end[-1] == '/')
            gethostname(end, HOST_NAME_MAX);
    }
    report_self(argv + (argc > 0));
    struct walk walk = {.kind = TRACE_LIBRARY_LINKED};
    dl_iterate_phdr(report_object, &walk);
    linked_objects = walk.count;
    send_entries(waiting, atomic_exchange(&waiting_length, 0));
    /* Now, since a forked child of a program with threads must not take the loader's lock. */
    find_real_functions();
    errno = before;
}

__attribute__((destructor)) static void report_plugins(void) {
    dl_iterate_phdr(report_object, &(struct walk){TRACE_LIBRARY_OPENED, linked_objects, 0});
    send_entries(waiting, atomic_exchange(&waiting_length, 0));
}

/* dlopen itself is left alone: it searches by the address of its caller. */
EXPORTED int dlclose(void *handle) {
    struct link_map *object = NULL;
    if (dlinfo(handle, RTLD_DI_LINKMAP, &object) == 0 && strchr(object->l_name, '/') &&
        !trace_is_system(object->l_name))
        report(TRACE_LIBRARY_OPENED, object->l_name);
    find_real_functions();
    return real.dlclose(handle);
}

/* A static program, or one with a cleared environment, cannot report itself, so the shell or the
 * wrapper that starts it does. */
EXPORTED int execve(const char *path, char *const argv[], char *const envp[]) {
    if (access(path, X_OK) == 0)
        report_now(TRACE_PROGRAM, path);
    find_real_functions();
    return real.execve(path, argv, envp);
}

EXPORTED int execv(const char *path, char *const argv[]) {
    if (access(path, X_OK) == 0)
        report_now(TRACE_PROGRAM, path);
    find_real_functions();
    return real.execv(path, argv);
}

static void report_from_search_path(const char *name) {
    for (const char *folder = getenv("PATH"), *end = NULL; folder; folder = *end ? end + 1 : NULL) {
        char path[PATH_MAX];
        end = strchrnul(folder, ':');
        const size_t length = (size_t)(end - folder);
        if (length == 0 || length + strlen(name) + 2 > sizeof path)
            continue;
        stpcpy(stpcpy(mempcpy(path, folder, length), "/"), name);
        if (access(path, X_OK) == 0) {
            report_now(TRACE_PROGRAM, path);
            return;
        }
    }
}

EXPORTED int execvp(const char *file, char *const argv[]) {
    if (strchr(file, '/'))
        report_now(TRACE_PROGRAM, file);
    else
        report_from_search_path(file);
    find_real_functions();
    return real.execvp(file, argv);
}

/* A program that was built with AddressSanitizer would refuse to start after a preloaded library.
 */
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming)
EXPORTED const char *__asan_default_options(void);
EXPORTED const char *__asan_default_options(void) {
    return "verify_asan_link_order=0";
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming)
