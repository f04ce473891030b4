/* Each entry's base, and from it speed-up, efficiency and serial fraction, all by the objective. */
#pragma once

#include "analysis/study/entry.h"
#include "common/model/groups.h"

/* The measured entries of all sections' objectives, by task. Entries whose values compare do one
 * task. Under strong scaling that is a problem; under weak scaling, a core's share of one. */
struct groups *speedups_find_tasks(const GPtrArray *sections);

/* Fails on a `baseline` key that is no condition, or if `required`, the text of --baseline or
 * NULL, picks nothing. */
bool speedups_find(const GPtrArray *sections, const struct groups *tasks, const char *required,
                   GPtrArray *notes, GError **error);

/* Whether its speed-ups say anything: it has parallel runs with a base other than themselves, or
 * a base that the user chose. */
bool view_has_speedups(const struct view *view);

/* Whether it is taken as strong scaling, but from a file that looks like weak scaling. */
bool view_may_be_weak(const struct view *view);

/* How many times its base's problem the entry solves: 1 but for weak scaling. It must have one. */
double entry_problem_growth(const struct entry *entry);

/* The value that perfect scaling from the entry's base would give its series on this many cores. */
double entry_ideal(const struct entry *entry, double cores);

/* "serial, 850 ms" or "mpi, cores=2, 1.20 s". The entry must have a base. */
char *entry_describe_base(const struct entry *entry);

/* What its speed-ups are measured against; NULL if it shows none. */
char *base_sentence(const struct view *view);
