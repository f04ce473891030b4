/* The one language of `exclude`, `baseline`, `require`, `expect` and `derive.`: arithmetic, such as
 * `round(cbrt(size / ranks))`, and conditions, such as `variant = list and size / cores > 1e5`. */
#pragma once

#include "common/keys.h"

struct expression;

struct expression *expression_parse_condition(const char *text, GError **error);
struct expression *expression_parse_formula(const char *text, GError **error);
void expression_destroy(struct expression *expression);

typedef struct expression Expression;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Expression, expression_destroy)

struct named_number {
    const char *name;
    double value;
    const char *word; /* what a program printed in place of a number; the value is then NaN */
};

/* What names stand for. Each part may be empty. A name is a key, else `param.NAME`, else a
 * coordinate, else a metric; `metric.NAME` is always the metric. */
struct scope {
    const struct keys *keys;
    const struct record *coordinates;
    const struct named_number *metrics;
    size_t metric_count;
};

/* A comparison with a name that the scope lacks is false, but for `name = ""`. Arithmetic that has
 * no result, such as a division by zero, is false too, and sets the error. */
bool expression_holds(const struct expression *condition, const struct scope *scope,
                      GError **error);

/* False if the scope lacks a name. The error is set only where the fault is another. */
bool expression_value(const struct expression *formula, const struct scope *scope, double *value,
                      GError **error);

/* "residual = 0.1, gflops = 13": what its names stand for. */
char *expression_describe_values(const struct expression *expression, const struct scope *scope);

/* A comparison that is false: "rate", "151.2" and "at least 180". The texts are interned. */
struct shortfall {
    const char *what, *value, *bound;
};

/* An array of struct shortfall: why a condition does not hold. It is empty if it does. */
GArray *expression_shortfalls(const struct expression *condition, const struct scope *scope);

/* A use of a name. In `variant = list`, `list` is the word. */
struct mention {
    const char *name;
    const char *word; /* NULL in arithmetic */
    bool is_ordered;  /* it is compared with the word by < or >, not by = or != */
};

/* An array of struct mention, which borrows from the expression. The scope tells whether
 * `ranks*2` or `gcc-12` is arithmetic or a word. */
GArray *expression_mentions(const struct expression *expression, const struct scope *scope);

bool scope_knows(const struct scope *scope, const char *name);
