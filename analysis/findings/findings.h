/* What a section shows, in sentences. */
#pragma once

#include "analysis/document/document.h"
#include "analysis/study/entry.h"

void add_findings(struct document *document, const struct section *section);
