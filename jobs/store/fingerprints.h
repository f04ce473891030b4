/* Keeps the timings of one label comparable. Its first good launch pins the kind of CPU, the
 * program's file and the regexes that read a command's time and answer; other ones are refused. */
#pragma once

#include "jobs/store/folder.h"

struct fingerprints;

/* `cpu` is NULL where it is not yet known what will run the points. */
struct fingerprints *fingerprints_open(const struct folder *folder, const char *cpu,
                                       GError **error);
void fingerprints_close(struct fingerprints *fingerprints);

typedef struct fingerprints Fingerprints;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Fingerprints, fingerprints_close)

/* What a launch of this point would be made of now, as subject=value. `environment` is where its
 * program is looked for; NULL is ours. */
struct record *fingerprints_observe(struct fingerprints *fingerprints, const struct point *point,
                                    const char *const *environment);

/* Fails, with the ways out, if that differs from what is pinned. */
bool fingerprints_check(const struct fingerprints *fingerprints, const struct point *point,
                        const struct record *observed, GError **error);

/* Observes and checks each point whose program can be found without loading modules. */
bool fingerprints_check_all(struct fingerprints *fingerprints, const GPtrArray *points,
                            GError **error);

/* Pins what is not pinned yet. Fails if another job has just pinned something else. */
bool fingerprints_set(struct fingerprints *fingerprints, const struct point *point,
                      const struct record *observed, GError **error);
