/* Several sweeps in one command. Each is carried out by a process of its own, with its own results.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

struct suite {
    GPtrArray *sweeps;  /* their paths; empty if the operands name one sweep, or none */
    GPtrArray *folders; /* of their results */
};

void suite_clear(struct suite *suite);

typedef struct suite Suite;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Suite, suite_clear)

/* From the operands that are no key=value: files, and folders of them. The results go below
 * `results`, which may be NULL. */
bool suite_find(struct suite *suite, const char *const *operands, const char *results,
                GError **error);

/* Forks for each sweep in turn. True in the child, which is to do the sweep at `index`. The parent
 * gets false when all have ended, with their exit codes. A sweep that a stop left out has 3. */
bool suite_split(const struct suite *suite, guint *index, int *codes);

/* Prints a line for each sweep, and returns the worst code. With `has_results`, the lines count the
 * points. */
int suite_summarise(const struct suite *suite, const int *codes, bool has_results);

/* Bad input, then unfinished work, then a failure. */
int exit_code_worse(int one, int other);

/* The results folders that operands stand for: themselves, those in them, or those of sweeps. */
GPtrArray *suite_find_results(const char *const *operands, GError **error);
