/* Metrics that are the parts of a whole. */
#pragma once

#include "analysis/study/entry.h"

enum { MOST_PARTS = 8 };

struct stack {
    const char *name;
    const struct metric *parts[MOST_PARTS]; /* the first is the useful one, the rest overhead */
    guint count;
    const struct metric *aside; /* a share to show beside them, or NULL */
};

/* An array of struct stack: those in which some parallel point of the section has overhead. */
GArray *section_stacks(const struct section *section);

/* Each part's share of their sum. False if none was measured. */
bool stack_shares(const struct stack *stack, const struct entry *entry, double shares[MOST_PARTS]);

/* Whether the entry is parallel and has more than the first part. It sets the shares. */
bool stack_has_overhead(const struct stack *stack, const struct entry *entry,
                        double shares[MOST_PARTS]);

/* NaN if there is none. */
double stack_aside(const struct stack *stack, const struct entry *entry);
