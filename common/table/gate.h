/* What a command that passes or fails has found, in the forms that people and CI systems read. */
#pragma once

#include "common/error.h"
#include "common/table/table.h"

enum gate_format { GATE_TEXT, GATE_CSV, GATE_JSON, GATE_JUNIT, GATE_MARKDOWN };

/* Reads the value of --format, which may be NULL, and the flag --csv. */
bool gate_format_parse(const char *name, bool is_csv, enum gate_format *format, GError **error);

enum result { RESULT_PASSED, RESULT_FAILED, RESULT_UNDECIDED, RESULT_SKIPPED, RESULTS };

struct gate {
    const char *command; /* "compare" */
    struct table *rows;  /* the command's own table */
    struct table *tests; /* a row for each point */
    GPtrArray *notes;    /* sentences on the whole */
};

/* Takes the table. */
struct gate gate_create(const char *command, struct table *rows);
void gate_clear(struct gate *gate);

typedef struct gate Gate;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Gate, gate_clear)

void gate_add_notes(struct gate *gate, const GPtrArray *notes);

/* `message` may be NULL, and may have several lines. */
void gate_add_test(struct gate *gate, const char *experiment, const char *point, enum result result,
                   const char *message);

/* Prints it on stdout and its notes on stderr. Returns `code`, which some formats state. */
enum exit_code gate_print(const struct gate *gate, enum gate_format format, enum exit_code code);
