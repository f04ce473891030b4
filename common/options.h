/* Option tables: one row per key drives parsing, bounds, help, CSV columns and the reference. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "common/record.h"

/* Every value has one canonical text, and that is what records and files hold. */
enum option_type {
    OPTION_COUNT,    /* 64k, 1e6, 64Ki -> decimal digits, up to 2^64 - 1 */
    OPTION_REAL,     /* 0.50, 2% -> the shortest text that reads back the same */
    OPTION_DURATION, /* 30s, 5m -> seconds, as a real */
    OPTION_FLAG,     /* yes, no */
    OPTION_CHOICE,   /* one of `choices`, in any case -> as spelled there */
    OPTION_TEXT,
};

enum role {
    ROLE_PROBLEM,   /* changes the answer */
    ROLE_METHOD,    /* must not change the answer */
    ROLE_RESOURCE,  /* processors and binding */
    ROLE_MEASURING, /* no part of a point's identity */
    ROLE_OUTPUT,    /* likewise */
    ROLE_METRIC,    /* not a key but something measured */
};

enum option_shape {
    SHAPE_SWEEPABLE, /* each value of a list makes a point */
    SHAPE_SINGLE,    /* one value */
    SHAPE_LIST,      /* the whole list is one value, canonically joined by commas */
    SHAPE_PHRASE,    /* the line up to a comment, with no lists */
    SHAPE_RAW,       /* the rest of the line, with no lists and no comments */
};

/* Which way a metric is better. One that is not judged is only charted. */
enum better { BETTER_UNJUDGED, BETTER_LOWER, BETTER_HIGHER };

/* A table ends with a row that has no name. */
struct option_spec {
    const char *name; /* one that ends in a dot, like "env.", is a family of keys */
    enum option_type type;
    enum role role;
    enum option_shape shape;
    const char *fallback; /* the default, in canonical form; NULL leaves the key unset */
    double min, max;      /* of numbers, inclusive; a max of 0 means no limit */
    const char *choices;  /* "a|b|c"; for a number, the words that may replace it: "auto" */
    const char *unit;     /* for axes: "cells", "generations" */
    const char *help;
    bool shorthand; /* only stands for other keys, so it does not tell problems apart */
    bool grows;     /* weak scaling changes it with the processor count */
    bool late;      /* the driver fills the default in, and may choose another than `fallback` */

    /* Of a metric; common/model/metric.h explains them. */
    bool charted;
    enum better better;
    const char *label, *stack, *bounds, *formula;
};

const char *role_name(enum role role);
bool role_from_name(const char *name, enum role *role);

/* Whether keys of this role tell points apart. */
static inline bool role_identifies(enum role role) {
    return role <= ROLE_RESOURCE;
}

/* The row for a key, or NULL. */
const struct option_spec *options_find(const struct option_spec *table, const char *key);

/* These take a NULL-terminated list of tables, and pass over metrics. */
const struct option_spec *options_find_key(const struct option_spec *const *tables,
                                           const char *key);
char *options_suggest(const struct option_spec *const *tables, const char *key);
void options_fill_defaults(const struct option_spec *const *tables, struct record *values);

bool option_is_family(const struct option_spec *spec);

/* One value in canonical form, or NULL and the cause, which names the key but no place. */
char *option_parse(const struct option_spec *spec, const char *text, GError **error);

/* A name, and beside it a text that is broken into lines of at most 80 columns. */
void options_print_entry(const char *name, const char *text, FILE *out);

/* A few lines for each row: name, values, default and help. */
void options_print_help(const struct option_spec *table, FILE *out);
void options_print_markdown(const struct option_spec *table, FILE *out);
