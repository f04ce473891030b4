/* Combines the hardware counters in the ranks' reports. */
#pragma once

#include "common/record.h"

/* Whether counters can mean anything with this point's keys. */
bool counters_check_request(const struct record *values, GError **error);

/* A report holds what likwid_read_metrics gave, or `counters_note` with the reason why not, or
 * neither if another rank counted for it. Sets `counter.NAME` for each metric: amounts and their
 * rates are summed over the workers, the rest averaged. Where nothing was counted, the group's
 * name stands for its metrics. Reads the column `oversubscribed`. */
void counters_combine(const GPtrArray *reports, const char *group, struct record *columns);
