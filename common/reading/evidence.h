/* What a launch printed, and wrote to its `from` files. A run keeps that of all its launches in one
 * file, as a gzip member each, so `zcat` shows it and one launch can be read alone. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define FROM_STDOUT "/dev/stdout"
#define FROM_STDERR "/dev/stderr"

static inline bool from_is_file(const char *from) {
    return from && !g_str_equal(from, FROM_STDOUT) && !g_str_equal(from, FROM_STDERR);
}

struct output {
    const char *source; /* one of those two, or the text of a `from` key; interned */
    GString *text;
    size_t cut; /* where its middle is missing, or 0 if it is whole */
};

/* An empty array of struct output, which owns their texts. */
GArray *evidence_create(void);

/* NULL if there is none. The array may be NULL too. */
const struct output *evidence_find(const GArray *outputs, const char *source);

/* Of a longer output, only both ends are kept. */
enum { EVIDENCE_MOST_KEPT = 64 << 20, EVIDENCE_END_KEPT = 8 << 20 };

/* Where the evidence of a run lies within a results folder. */
char *evidence_path(const char *run);

/* Appends a launch's outputs to `packed`, under a heading of one line. */
void evidence_pack(GString *packed, const char *heading, const GArray *outputs);

/* The outputs in those bytes of a file; NULL if they are missing or damaged. */
GArray *evidence_read(const char *path, uint64_t offset, uint64_t length);
