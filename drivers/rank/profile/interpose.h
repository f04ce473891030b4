/* Passes an intercepted call on to the function that the program meant. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define EXPORTED __attribute__((visibility("default")))
#define CALLER __builtin_return_address(0)

/* The library is loaded with the program, so its thread-local data can take the fast model. */
#define PER_THREAD _Thread_local __attribute__((tls_model("initial-exec")))

/* Every argument of the intercepted functions is an integer or a pointer, and so travels in one
 * register or stack slot. Passed on as such, it arrives intact whatever its type, in C and Fortran,
 * and under an MPI whose handles are not those that Shoal was built with. */
typedef uintptr_t word;

enum { MAX_ARGUMENTS = 14 };

/* WORDS_3(word) declares three parameters, and WORDS_3() names them. */
#define WORDS_1(type) type a0
#define WORDS_2(type) WORDS_1(type), type a1
#define WORDS_3(type) WORDS_2(type), type a2
#define WORDS_4(type) WORDS_3(type), type a3
#define WORDS_5(type) WORDS_4(type), type a4
#define WORDS_6(type) WORDS_5(type), type a5
#define WORDS_7(type) WORDS_6(type), type a6
#define WORDS_8(type) WORDS_7(type), type a7
#define WORDS_9(type) WORDS_8(type), type a8
#define WORDS_10(type) WORDS_9(type), type a9
#define WORDS_11(type) WORDS_10(type), type a10
#define WORDS_12(type) WORDS_11(type), type a11
#define WORDS_13(type) WORDS_12(type), type a12
#define WORDS_14(type) WORDS_13(type), type a13

/* Defines the function `name`, which hands its `count` arguments to
 * `word handler(const void *caller, word arguments[MAX_ARGUMENTS], ...)`. */
#define INTERPOSE(name, count, handler, ...)                                                       \
    EXPORTED word name(WORDS_##count(word));                                                       \
    word name(WORDS_##count(word)) {                                                               \
        return handler(CALLER, (word[MAX_ARGUMENTS]){WORDS_##count()}, __VA_ARGS__);               \
    }

/* What the code at `caller` would be bound to without this library; NULL if nothing. `version` is
 * tried first, and may be NULL. This is slow, and waits while another thread loads a library. */
void *interpose_find(const char *name, const char *version, const void *caller);

/* If `function` is NULL, the program ends as the dynamic linker would have ended it. */
word interpose_call(void *function, const char *name, const word arguments[MAX_ARGUMENTS]);

/* Runs a function of the program's. If that ends by jumping to an intercepted function, the return
 * address lies in this library, and interpose_origin gives the function in its place. */
void interpose_run(void (*body)(void *), void *data);
const void *interpose_origin(const void *caller);
