/* A comparison as a table for people and as CSV. The objective's rows come first. */
#pragma once

#include "analysis/compare/compare.h"

char *changes_to_text(const struct changes *changes);
char *changes_to_csv(const struct changes *changes);

#define CHANGES_CSV_HEADER                                                                         \
    "experiment,point,old_samples,new_samples,old_median,new_median,ratio,ci_low,ci_high,verdict," \
    "regression,metric\n"

/* One row, for which the change needs no entries. */
void change_add_csv(GString *out, const struct change *change, const char *experiment,
                    const char *point);
