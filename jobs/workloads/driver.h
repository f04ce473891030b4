/* A workload's driver, which jobs know only by its command line. */
#pragma once

#include "common/model/description.h"
#include "common/model/point.h"

/* The program shoal-WORKLOAD beside this one. */
char *driver_path(const char *workload);

/* Asks a driver what it is. Fails with the nearest name for a workload that there is not. */
struct description *driver_describe(const char *workload, GError **error);

/* Every workload, the user's own program last. */
GPtrArray *driver_describe_all(void);

/* A driver's verdict on one point. */
struct resolution {
    struct record *values; /* completed; NULL if it is refused */
    double memory;         /* bytes, over all ranks */
    char *refusal;
};

/* Has a driver complete the points' values, all in one call, and gives an array of struct
 * resolution. With `here` it also refuses what this machine cannot run. */
GArray *driver_resolve(const char *workload, const GPtrArray *points, bool here, GError **error);

/* Adds the driver and the keys for one launch of a point to a command line. */
void driver_add_words(GPtrArray *words, const struct point *point, uint32_t round, bool inspect,
                      const char *output);

/* Fills a launch from the CSV that the driver printed. */
bool driver_read_launch(const struct point *point, const GString *csv, struct launch *launch,
                        GError **error);
