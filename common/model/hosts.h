/* A point with `hosts` has a launch for each host or pair in each round, and each gives samples at
 * its own coordinate. One launch of a round, the median one, also stands for the point. */
#pragma once

#include "common/model/point.h"

/* Between the two names of a pair. */
#define PAIR_SIGN "+"

/* A round of pairs has so many waves, with other partners in each. */
enum { MOST_MATCHINGS = 3 };

struct pair {
    const char *ends[2]; /* interned; the second is NULL for a single host */
};

struct pair pair_of(const char *name);

/* n9 before n10 */
void hosts_sort(GPtrArray *names);

struct host_state {
    const char *name; /* interned */
    uint32_t samples;
    bool has_failed;           /* at some time */
    const struct launch *last; /* skipped for a node that could not be tested */
};

/* An array of struct host_state, in the order in which they first came. */
GArray *point_hosts(const struct point *point);

/* Whether it has fewer than the others, or its last launch gave none. `host` may be NULL. */
bool host_lacks_samples(const struct point *point, const struct host_state *host);

/* Whether one has failed, and has not yet made up for that. */
bool point_has_host_behind(const struct point *point);

/* "n3 and n7: exit code 1; n9: ...", of the hosts whose last launch was skipped, or else of those
 * whose last launch failed. NULL if there is none. */
char *point_describe_hosts(const struct point *point, bool untested);

/* The nodes that have a sample in the old point, alone or in a pair, and none in the new. */
GPtrArray *point_gone_hosts(const struct point *old, const struct point *new);

/* Of those that have a sample. */
guint point_count_nodes(const struct point *point);
