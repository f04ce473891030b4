/* The tables of laws and forecasts, and forecast.csv. Each table may have no rows. */
#pragma once

#include "analysis/document/table.h"
#include "analysis/study/study.h"

/* Amdahl's law and the Universal Scalability Law, and where more cores stop paying. */
struct table *scaling_table(const struct view *view);
struct table *growth_table(const struct view *view);

/* The law of each series in those two tables, or under weak scaling, and its check. */
struct table *laws_table(const struct view *view);

/* The answers to --forecast. The brief form suits a terminal. */
struct table *forecast_table(const struct section *section, bool brief);
GString *forecast_to_csv(const struct study *study);
