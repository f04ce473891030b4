/* What a program's file tells of how it was compiled. */
#pragma once

#include <glib.h>

struct compiler {
    char *name;  /* "GNU C17 12.2.0"; NULL if the file does not tell */
    char *flags; /* NULL unless it has debugging information that holds them */
};

/* Needs libdw: without that, no file tells. The caller frees both texts. */
struct compiler compiler_of(const char *path);
