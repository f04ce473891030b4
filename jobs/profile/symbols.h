/* Names that a person can read, for places in programs and libraries. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* What this build of Shoal cannot name, or NULL. */
extern const char *const symbols_lack;

/* It keeps the files open that it has looked into. */
struct symbols *symbols_create(void);
void symbols_destroy(struct symbols *symbols);

typedef struct symbols Symbols;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Symbols, symbols_destroy)

/* The call that returns to `address` in the file `object`: "cg.c:141", without debugging
 * information "solve+0x1c", and without symbols "libcg.so+0x2f1c". */
char *symbols_name_call(struct symbols *symbols, const char *object, uint64_t address);

/* The texts are interned. */
struct function_name {
    const char *symbol;   /* as the linker has it; NULL if there is none */
    const char *function; /* as people write it; without a symbol, the object's name */
    const char *file;     /* that was compiled; without debugging information, the object's name */
};

/* Of the code at an offset in the file. The body of an OpenMP region, and any other piece that a
 * compiler has split off, has the name of its function. */
struct function_name symbols_name_function(struct symbols *symbols, const char *object,
                                           uint64_t offset);

bool symbols_define(struct symbols *symbols, const char *object, const char *symbol);
