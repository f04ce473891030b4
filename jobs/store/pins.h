/* Keeps the timings of one label comparable. Its first good launch pins the kind of CPU, the
 * program's file and the regexes that read a command's time and answer; other ones are refused. */
#pragma once

#include "jobs/store/folder.h"

struct pins;

/* `cpu` is NULL where it is not yet known what will run the points. */
struct pins *pins_open(const struct folder *folder, const char *cpu, GError **error);
void pins_close(struct pins *pins);

typedef struct pins Pins;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pins, pins_close)

/* What a launch of this point would be made of now, as subject=value. `environment` is where its
 * program is looked for; NULL is ours. */
struct record *pins_observe(struct pins *pins, const struct point *point,
                            const char *const *environment);

/* Fails, with the ways out, if that differs from what is pinned. */
bool pins_check(const struct pins *pins, const struct point *point, const struct record *observed,
                GError **error);

/* Observes and checks each point whose program can be found without loading modules. */
bool pins_check_all(struct pins *pins, const GPtrArray *points, GError **error);

/* Pins what is not pinned yet. Fails if another job has just pinned something else. */
bool pins_set(struct pins *pins, const struct point *point, const struct record *observed,
              GError **error);
