/* Option tables: one row per key drives parsing, bounds, help, CSV columns and the reference, and
 * names the typed field that gets its value. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stddef.h>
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

/* Where in a struct an option's value goes. A key that is not set leaves its field 0, NaN, false or
 * NULL, and so does a word that stands for a number, such as "auto". */
struct option_field {
    enum {
        FIELD_NONE,
        FIELD_COUNT, /* uint64_t */
        FIELD_REAL,  /* double; a duration is in seconds */
        FIELD_FLAG,  /* bool */
        FIELD_TEXT,  /* const char *, interned, so that the struct owns nothing */
        FIELD_ENUM,  /* lists "unset" if the row has no default, "no" and "yes" if it is a flag, and
                        then its choices */
    } type;
    size_t offset;
};

/* For a row: `.field = FIELD(struct keys, threads)`. A member of any other type does not compile.
 */
// clang-format off
#define FIELD(structure, member)                                                                   \
    {_Generic(((structure *)0)->member, uint64_t: FIELD_COUNT, double: FIELD_REAL,                 \
              bool: FIELD_FLAG, const char *: FIELD_TEXT, unsigned: FIELD_ENUM),                   \
     offsetof(structure, member)}
// clang-format on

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
    struct option_field field;
    bool shorthand; /* only stands for other keys, so it does not tell problems apart */
    bool grows;     /* weak scaling changes it with the processor count */
    bool yields;    /* it came later than users' drivers, so a driver may use its name */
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

/* Sets a row's field in a struct from canonical text, or with NULL to unset. */
void option_store(const struct option_spec *spec, const char *text, void *structure);
/* The field as canonical text, interned. NULL if it holds no value that the row could have. */
const char *option_load(const struct option_spec *spec, const void *structure);
/* Sets the field of every row that has one, from the values or else from its default. */
void options_fill(const struct option_spec *table, const struct record *values, void *structure);

/* A name, and beside it a text that is broken into lines of at most 80 columns. */
void options_print_entry(const char *name, const char *text, FILE *out);

/* A few lines for each row: name, values, default and help. */
void options_print_help(const struct option_spec *table, FILE *out);
void options_print_markdown(const struct option_spec *table, FILE *out);
