/* Names the places in programs and libraries from which calls were made. */
#pragma once

#include <glib.h>
#include <stdint.h>

struct source_lines;

struct source_lines *source_lines_create(void);
void source_lines_destroy(struct source_lines *lines);

typedef struct source_lines SourceLines;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SourceLines, source_lines_destroy)

/* The call that returns to `address` in the file `object`: "cg.c:141", without debugging
 * information "solve+0x1c", and without symbols "libcg.so+0x2f1c". */
char *source_lines_name(struct source_lines *lines, const char *object, uint64_t address);

/* What this build lacks for that, or NULL. */
const char *source_lines_lack(void);
