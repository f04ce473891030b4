/* The regex of an `extract.` key: one group for the value, and named ones for its coordinates. */
#pragma once

#include <glib.h>
#include <stdbool.h>

struct pattern {
    GRegex *regex;
    int value;              /* the value's group; 0 is the whole match */
    int groups;             /* with the whole match */
    GPtrArray *coordinates; /* by group: its name, or NULL */
    bool has_coordinates;
};

/* `key` is extract.NAME. */
struct pattern *pattern_compile(const char *key, const char *text, GError **error);
void pattern_destroy(struct pattern *pattern);

typedef struct pattern Pattern;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pattern, pattern_destroy)

/* Bytes of the text; both are -1 for a group that took no part. */
struct span {
    int start, end;
};

/* An array of struct span, `groups` of them for each match; of only the last if `only_last`. It
 * fails where the regex gives up or takes seconds, since the matches so far would mislead. */
GArray *pattern_search(const struct pattern *pattern, const GString *text, bool only_last,
                       GError **error);

/* For a child that makes many searches: from now on, one that takes seconds ends this process. */
void pattern_search_in_this_process(void);

/* Whether a group has taken a part of a longer number, such as the 05 of 1.5e-05. */
bool pattern_cuts_number(const GString *text, struct span match, struct span group);

/* A number whose commas can only part thousands: 1,234.5 or 1,234,567, but not 1,234. */
#define PATTERN_THOUSANDS "\\d{1,3}(?:,\\d{3})+(?:,\\d{3}|\\.\\d+)"
