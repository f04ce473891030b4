/* The part of a report that says where and with what the times were taken. */
#pragma once

#include "analysis/document/document.h"
#include "analysis/study/study.h"

/* A heading, and a table with a column for each value of `machine`. */
void add_machines(struct document *document, const struct study *study);
