/* The tables of the hosts that stand out, and of the medians that miss `expect`. */
#pragma once

#include "analysis/document/document.h"
#include "analysis/study/entry.h"

void add_acceptance_tables(struct document *document, const struct section *section);
