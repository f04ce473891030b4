/* A preloaded library that tells Shoal what a launch starts, reads and writes: see common/trace.h.
 * It works only when a process starts, ends, starts another, unloads a library or opens a file. It
 * allocates nothing, since it also runs between vfork and exec.
 *
 * It must load under the C library of any container, so it calls only functions that glibc has had
 * since 2.16, and is linked without their versions. That rules out stat. */

/* Either would rename the functions that are defined here. */
#undef _FILE_OFFSET_BITS
#undef _FORTIFY_SOURCE

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <gnu/libc-version.h>
#include <limits.h>
#include <link.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/trace.h"

#define EXPORTED __attribute__((visibility("default")))

/* Before glibc 2.34, dlsym lies in libdl, which would nearly double the time that we add to a
 * start. Those releases export the function behind it. musl has no gnu_get_libc_version. */
// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming)
void *_dl_sym(void *handle, const char *name, void *caller);
#pragma weak _dl_sym
#pragma weak dlsym
#pragma weak dlinfo
#pragma weak gnu_get_libc_version

static void *find_next(const char *name, void *_Atomic *found) {
    if (!atomic_load(found))
        atomic_store(found,
                     dlsym ? dlsym(RTLD_NEXT, name) : _dl_sym(RTLD_NEXT, name, (void *)find_next));
    return atomic_load(found);
}

/* The function that one of ours stands in for. It is looked up when it is first needed, since that
 * may be in another library's constructor, before our own has run. */
#define REAL(name)                                                                                 \
    __extension__({                                                                                \
        static void *_Atomic found;                                                                \
        (__typeof__(name) *)find_next(#name, &found);                                              \
    })

/* ---- Sending entries ---- */

static char trace_path[PATH_MAX]; /* kept, as a program may clear its environment */

/* Entries wait here until the process has started, ends or becomes another program: a write to a
 * shared file system is slow. */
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
    const int before = errno, flags = O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC;
    const int trace =
        length && *trace_path ? (int)syscall(SYS_openat, AT_FDCWD, trace_path, flags, 0666) : -1;
    if (trace >= 0 && write(trace, entries, length) < 0)
        *trace_path = '\0';
    if (trace >= 0)
        close(trace);
    errno = before;
}

static void send_waiting(void) {
    send_entries(waiting, atomic_exchange(&waiting_length, 0));
}

/* False if there is no room. */
static bool let_wait(const char *entry, size_t length) {
    size_t at = waiting_length;
    while (at + length <= sizeof waiting)
        if (atomic_compare_exchange_weak(&waiting_length, &at, at + length)) {
            memcpy(waiting + at, entry, length);
            return true;
        }
    return false;
}

static void report(enum trace_kind kind, const char *path) {
    char entry[LONGEST_ENTRY];
    const size_t length = format_entry(entry, kind, path);
    if (!let_wait(entry, length))
        send_entries(entry, length);
}

/* ---- Files that are opened ---- */

static char folders[4 * PATH_MAX]; /* as in TRACE_FOLDERS */

/* Modules and scripts are opened early. After that the library stands aside, so that it does not
 * slow a program whose work is to open files. */
enum { MOST_LOOKS = 2048 };
static atomic_int looks_left;

static void add_folders(const char *list, size_t length) {
    const size_t used = strlen(folders);
    if (used + length < sizeof folders)
        memcpy(folders + used, list, length);
}

static bool is_git; /* which reads any file only to see whether it has changed */

/* They are many, and often lie in the study. */
static bool is_python_package(const char *path) {
    return strstr(path, "/lib/python2") || strstr(path, "/lib/python3");
}

static bool is_watched(const char *path) {
    if (is_git && !strstr(path, "/.git/"))
        return false;
    for (const char *folder = folders; *folder;) {
        const char *last = strstr(folder, "//"), *end = last ? last + 1 : strchr(folder, '\0');
        const size_t length = (size_t)(end - folder);
        if (strncmp(path, folder, length) == 0)
            return !is_python_package(path + length - 1);
        folder = end;
    }
    return false;
}

/* It remembers the latest entry for each remainder of their hashes. */
static bool is_repeated(const char *entry) {
    static _Atomic uint64_t latest[256];
    uint64_t hash = 0;
    for (const char *at = entry; *at; at++)
        hash = hash * 131 + (unsigned char)*at;
    return atomic_exchange(&latest[hash % (sizeof latest / sizeof *latest)], hash) == hash;
}

/* A process that is cut runs no destructor, so it does that work whenever it has news. */
static bool may_be_cut;
static void report_plugins(void);

/* A function of its own, so that other calls need none of its stack. */
__attribute__((noinline)) static void look_at(enum trace_kind kind, const char *path) {
    const int before = errno;
    char entry[LONGEST_ENTRY];
    const size_t length = format_entry(entry, kind, path);
    if (length && is_watched(entry + 1) && !is_repeated(entry) && let_wait(entry, length) &&
        may_be_cut)
        report_plugins();
    looks_left--;
    errno = before;
}

/* `folder` is what a relative path starts from. */
static void note_file(int folder, const char *path, bool writes) {
    if (looks_left > 0 && (*path == '/' ? is_watched(path) : folder == AT_FDCWD))
        look_at(writes ? TRACE_WRITTEN : TRACE_READ, path);
}

/* Fortran opens an input for both reading and writing, unless it is told otherwise. */
static int note_opened(int file, int folder, const char *path, int flags) {
    if (file < 0 || flags & (O_DIRECTORY | O_PATH))
        return file;
    if ((flags & O_ACCMODE) != O_WRONLY)
        note_file(folder, path, false);
    if ((flags & O_ACCMODE) != O_RDONLY)
        note_file(folder, path, true);
    return file;
}

static FILE *note_stream(FILE *stream, const char *path, const char *mode) {
    const int flags = strchr(mode, '+') ? O_RDWR : *mode == 'r' ? O_RDONLY : O_WRONLY;
    note_opened(stream ? 0 : -1, AT_FDCWD, path, flags);
    return stream;
}

static int note_renamed(int result, int folder, const char *path) {
    if (result == 0)
        note_file(folder, path, true);
    return result;
}

/* The mode follows the flags only if the call may make a file. */
#define MODE_AFTER(flags)                                                                          \
    __extension__({                                                                                \
        va_list rest;                                                                              \
        va_start(rest, flags);                                                                     \
        const bool has_mode = (flags)&O_CREAT || ((flags)&O_TMPFILE) == O_TMPFILE;                 \
        const mode_t mode = has_mode ? va_arg(rest, mode_t) : 0;                                   \
        va_end(rest);                                                                              \
        mode;                                                                                      \
    })

/* The C library has each of these twice, as `open` and `open64`. Programs that were built with
 * _FORTIFY_SOURCE call __open_2. */
#define DEFINE_OPENERS(BITS)                                                                       \
    EXPORTED int open##BITS(const char *file, int oflag, ...) {                                    \
        const int opened = REAL(open##BITS)(file, oflag, MODE_AFTER(oflag));                       \
        return note_opened(opened, AT_FDCWD, file, oflag);                                         \
    }                                                                                              \
    EXPORTED int openat##BITS(int fd, const char *file, int oflag, ...) {                          \
        const int opened = REAL(openat##BITS)(fd, file, oflag, MODE_AFTER(oflag));                 \
        return note_opened(opened, fd, file, oflag);                                               \
    }                                                                                              \
    EXPORTED int __open##BITS##_2(const char *file, int oflag);                                    \
    EXPORTED int __open##BITS##_2(const char *file, int oflag) {                                   \
        return note_opened(REAL(__open##BITS##_2)(file, oflag), AT_FDCWD, file, oflag);            \
    }                                                                                              \
    EXPORTED FILE *fopen##BITS(const char *filename, const char *modes) {                          \
        return note_stream(REAL(fopen##BITS)(filename, modes), filename, modes);                   \
    }

DEFINE_OPENERS()
DEFINE_OPENERS(64)

EXPORTED int rename(const char *old, const char *new) {
    return note_renamed(REAL(rename)(old, new), AT_FDCWD, new);
}

EXPORTED int renameat(int oldfd, const char *old, int newfd, const char *new) {
    return note_renamed(REAL(renameat)(oldfd, old, newfd, new), newfd, new);
}

/* ---- Programs and libraries ---- */

static size_t linked_objects; /* how many were there at the start */

struct walk {
    enum trace_kind kind;
    size_t first, count;
};

static int report_object(struct dl_phdr_info *object, size_t size, void *state) {
    (void)size;
    struct walk *walk = state;
    const char *path = object->dlpi_name;
    if (walk->count++ >= walk->first && strchr(path, '/') && !trace_is_system(path) &&
        !strstr(path, TRACE_LIBRARY) && !strstr(path, LINES_LIBRARY))
        report(walk->kind, path);
    return 0;
}

/* What an interpreter would take for its script. A word that names no file is an option's value. */
static const char *first_operand(char *const *words) {
    for (; *words && (**words == '-' || access(*words, R_OK) != 0); words++)
        if (strcmp(*words, "-c") == 0 || strcmp(*words, "-m") == 0)
            return NULL;
    return *words;
}

/* For a script, the name that was started is the script's, and the executable its interpreter. */
static void report_self(char *const *arguments) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel's way to give an address
    const char *started = (const char *)getauxval(AT_EXECFN);
    char executable[PATH_MAX];
    const ssize_t length = readlink("/proc/self/exe", executable, sizeof executable - 1);
    executable[length > 0 ? length : 0] = '\0';
    if (started)
        report(TRACE_PROGRAM, started);
    if (length > 0)
        report(TRACE_PROGRAM, executable);
    is_git = length > 0 && strcmp(strrchr(executable, '/'), "/git") == 0;
    const bool takes_script = started && trace_is_interpreter(started);
    const char *operand =
        takes_script || trace_is_interpreter(executable) ? first_operand(arguments) : NULL;
    if (operand && takes_script)
        report(TRACE_PROGRAM, operand);
    char script[PATH_MAX];
    if (operand && realpath(operand, script) && !trace_is_system(script) &&
        strrchr(script, '/') > script)
        add_folders(script, (size_t)(strrchr(script, '/') + 1 - script));
}

static void report_image(char *const *words) {
    for (words = trace_container_words(words); words && *words; words++) {
        char start[sizeof TRACE_IMAGE_START] = "";
        const int file = (int)syscall(SYS_openat, AT_FDCWD, *words, O_RDONLY | O_NONBLOCK);
        if (file < 0)
            continue;
        (void)!pread(file, start, sizeof start - 1, 0);
        close(file);
        if (strcmp(start, TRACE_IMAGE_START) == 0)
            report(TRACE_PROGRAM, *words);
    }
}

/* The variable may travel to another machine, where the same path in /proc is some other file. */
static bool is_trace(const char *path) {
    static const char expected[] = "/memfd:" TRACE_MEMORY;
    char target[sizeof expected - 1];
    return strncmp(path, "/proc/", strlen("/proc/")) != 0 ||
           (readlink(path, target, sizeof target) == sizeof target &&
            memcmp(target, expected, sizeof target) == 0);
}

/* Only glibc gives a constructor the program's arguments. Under another, we stand aside. */
__attribute__((constructor)) static void start(int argc, char **argv) {
    if (!gnu_get_libc_version)
        return;
    const int before = errno;
    const char *path = getenv(TRACE_VARIABLE);
    if (path && *path && strlen(path) + HOST_NAME_MAX < sizeof trace_path && is_trace(path)) {
        char *end = stpcpy(trace_path, path);
        if (end[-1] == '/')
            gethostname(end, HOST_NAME_MAX);
    }
    const char *watched = getenv(TRACE_FOLDERS);
    if (watched)
        add_folders(watched, strlen(watched));
    looks_left = *trace_path ? MOST_LOOKS : 0;
    report_self(argv + (argc > 0));
    report_image(argv);
    struct walk walk = {.kind = TRACE_LIBRARY_LINKED};
    dl_iterate_phdr(report_object, &walk);
    linked_objects = walk.count;
    may_be_cut = getenv(TRACE_AT_ONCE);
    send_waiting();
    errno = before;
}

__attribute__((destructor)) static void report_plugins(void) {
    dl_iterate_phdr(report_object, &(struct walk){TRACE_LIBRARY_OPENED, linked_objects, 0});
    send_waiting();
}

/* Shells end in this way, which runs no destructor. */
EXPORTED void _exit(int status) {
    send_waiting();
    _Exit(status);
}

/* dlopen itself is left alone: it searches by the address of its caller. */
EXPORTED int dlclose(void *handle) {
    struct link_map *object = NULL;
    if (dlinfo(handle, RTLD_DI_LINKMAP, &object) == 0 && strchr(object->l_name, '/') &&
        !trace_is_system(object->l_name))
        report(TRACE_LIBRARY_OPENED, object->l_name);
    return REAL(dlclose)(handle);
}

/* A static program, or one with a cleared environment, cannot report itself, so the shell or the
 * wrapper that starts it does. */
static bool report_successor(const char *path) {
    const bool can_start = access(path, X_OK) == 0;
    if (can_start) {
        report(TRACE_PROGRAM, path);
        send_waiting();
    }
    return can_start;
}

EXPORTED int execve(const char *path, char *const argv[], char *const envp[]) {
    report_successor(path);
    return REAL(execve)(path, argv, envp);
}

EXPORTED int execv(const char *path, char *const argv[]) {
    report_successor(path);
    return REAL(execv)(path, argv);
}

static void report_from_search_path(const char *name) {
    for (const char *folder = getenv("PATH"), *end = NULL; folder; folder = *end ? end + 1 : NULL) {
        char path[PATH_MAX];
        end = strchrnul(folder, ':');
        const size_t length = (size_t)(end - folder);
        if (length == 0 || length + strlen(name) + 2 > sizeof path)
            continue;
        stpcpy(stpcpy(mempcpy(path, folder, length), "/"), name);
        if (report_successor(path))
            return;
    }
}

EXPORTED int execvp(const char *file, char *const argv[]) {
    if (strchr(file, '/'))
        report_successor(file);
    else
        report_from_search_path(file);
    return REAL(execvp)(file, argv);
}

/* For a program whose ASAN_OPTIONS a script has replaced. */
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming)
EXPORTED const char *__asan_default_options(void);
EXPORTED const char *__asan_default_options(void) {
    return TRACE_ASAN_OPTION;
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming)
