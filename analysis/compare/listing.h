/* A comparison as a table for people and as CSV. The objective's rows come first. */
#pragma once

#include "analysis/compare/compare.h"

char *changes_to_text(const struct changes *changes);
char *changes_to_csv(const struct changes *changes);
