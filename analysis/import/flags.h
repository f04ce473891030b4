/* The flags with which `report` and `compare` are told how to read a CSV file. */
#pragma once

#include "analysis/import/import.h"

/* Adds --column, --key, --metric, --ignore and --decimal, which fill `options`. */
void import_add_flags(GOptionContext *context, struct import_options *options);

void import_options_clear(struct import_options *options);

typedef struct import_options ImportOptions;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ImportOptions, import_options_clear)
