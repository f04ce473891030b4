/* What a report says where a program's steps are the repetitions. */
#pragma once

#include "analysis/study/study.h"

/* Sentences, which the array owns; none for a study without such steps. */
GPtrArray *steps_explain(const struct study *study);
