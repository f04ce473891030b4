/* How a race ended, in sentences or as a table. */
#pragma once

#include "common/error.h"
#include "common/model/race.h"
#include "common/table/gate.h"

/* As text, it is a sentence for each point. Any other format has the table of `shoal compare`. */
enum exit_code race_print(const struct race *race, enum gate_format format);
