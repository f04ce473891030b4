/* The tables of what was not measured. */
#pragma once

#include "analysis/document/document.h"
#include "analysis/study/entry.h"

/* `brief` is for a terminal. */
void add_forecast_tables(struct document *document, const struct section *section, bool brief);
