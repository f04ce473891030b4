#include "drivers/rank/profile/interpose.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdio.h>
#include <unistd.h>

/* The linker defines these around this library's code. */
extern const char __ehdr_start[] __attribute__((visibility("hidden")));
extern const char _etext[] __attribute__((visibility("hidden")));

static PER_THREAD void (*running)(void *);

static bool is_ours(const void *address) {
    return (word)address >= (word)__ehdr_start && (word)address < (word)_etext;
}

void interpose_run(void (*body)(void *), void *data) {
    void (*const outer)(void *) = running;
    running = body;
    body(data);
    running = outer;
}

/* Like a return address, the result points just after the place that it stands for. */
const void *interpose_origin(const void *caller) {
    return is_ours(caller) ? (const void *)((word)running + 1) : caller;
}

static void *find_in(void *scope, const char *name, const char *version) {
    void *found = version ? dlvsym(scope, name, version) : NULL;
    found = found ? found : dlsym(scope, name);
    return is_ours(found) ? NULL : found;
}

/* The object is never closed again, since what was found in it is remembered. */
static void *find_for(const struct link_map *object, const char *name, const char *version) {
    void *scope = dlopen(object->l_name, RTLD_LAZY | RTLD_NOLOAD);
    void *found = scope ? find_in(scope, name, version) : NULL;
    if (scope && !found)
        dlclose(scope);
    return found;
}

/* A plug-in, such as a Python module, brings libraries that only it can see. After a tail call the
 * caller is not the plug-in, and then any object that has the name must do. */
void *interpose_find(const char *name, const char *version, const void *caller) {
    const int number = errno;
    void *found = find_in(RTLD_NEXT, name, version);
    Dl_info info;
    struct link_map *object = NULL;
    if (!found && dladdr1(caller, &info, (void **)&object, RTLD_DL_LINKMAP))
        found = find_for(object, name, version);
    for (object = _r_debug.r_map; object && !found; object = object->l_next)
        found = find_for(object, name, version);
    dlerror();
    errno = number;
    return found;
}

/* A function ignores arguments beyond its own, as the caller clears them from the stack. */
word interpose_call(void *function, const char *name, const word arguments[MAX_ARGUMENTS]) {
    word (*const next)(WORDS_14(word)) = function;
    if (!next) {
        fprintf(stderr, "%s: undefined symbol: %s\n", program_invocation_name, name);
        _exit(127);
    }
    const word *a = arguments;
    return next(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11], a[12],
                a[13]);
}
