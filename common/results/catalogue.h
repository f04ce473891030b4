/* catalogue.csv: the experiments and points that a results folder holds. */
#pragma once

#include "common/results/contents.h"

/* A folder without one has no points yet. */
bool catalogue_read(struct results *results, GError **error);
bool catalogue_write(const struct results *results, GError **error);
