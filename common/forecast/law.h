/* A law says how a cost depends on one key or two: a sum of a few terms with positive weights. */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum { LAW_KEYS = 2, LAW_TERMS = 4 };

/* key^power log2(key)^logs. Both 0 is the constant. */
struct factor {
    double power;
    int logs;
};

/* A factor for each key. */
struct term {
    struct factor factors[LAW_KEYS];
};

struct law {
    size_t count;
    struct term terms[LAW_TERMS];
    double weights[LAW_TERMS];
};

double factor_value(struct factor factor, double key);
double term_value(const struct term *term, const double keys[LAW_KEYS]);
double law_value(const struct law *law, const double keys[LAW_KEYS]);

/* Negative, zero or positive, as `a` grows more slowly than `b`, as fast, or faster. */
int factor_compare(struct factor a, struct factor b);

/* Of a law in one key: the weight of the term that is `factor`, or 0. */
double law_weight(const struct law *law, struct factor factor);

/* Of a law in one key: the fastest-growing term that is a tenth or more of the sum at `key`. */
struct factor law_leading(const struct law *law, double key);

/* "n² log n", "1/p" or "1". */
char *factor_text(struct factor factor, const char *name);

/* "9.5/cores + 0.5 + 0.02*log2(cores)", which `derive.` can read. */
char *law_text(const struct law *law, const char *const names[LAW_KEYS]);
