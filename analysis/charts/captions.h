/* What to see in a chart, in a sentence that is read off its data. Each function appends it. */
#pragma once

#include "analysis/charts/kinds.h"

/* Of one panel, whose lines are named by `line_keys`. Its title may be empty. */
void caption_lines(GString *caption, const struct quantity *quantity, const GPtrArray *panel,
                   const char *title, const GPtrArray *line_keys, const char *x_key);
void caption_bars(GString *caption, const struct quantity *quantity, const GPtrArray *rows);
void caption_stack(GString *caption, const struct stack *stack, const GPtrArray *rows);
