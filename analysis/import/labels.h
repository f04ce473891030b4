/* Keys that hide in labels: in a block's title, a wide table's headings, a command line. */
#pragma once

#include "analysis/import/sheet.h"

/* Where a field's texts differ only in a number, as "threads=1" and "threads=2" do, it becomes the
 * key that the word beside the number names. Unless `takes_any` word, that must be a usual name or
 * stand before an equals sign. */
void labels_read(struct sheet *sheet, struct field *field, bool takes_any);

/* hyperfine's `command` has the values of its `parameter_` columns filled in. This takes them out
 * again, so that each command is one series. */
void labels_read_commands(struct sheet *sheet);
