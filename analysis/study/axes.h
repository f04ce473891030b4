/* The keys that a section varied, and its entries grouped and named by them. Lists of keys are
 * GPtrArrays of borrowed names. */
#pragma once

#include "analysis/study/entry.h"

/* Three keys that many workloads have, and one that a study of several sources adds. */
#define SIZE_KEY "size"
#define STEPS_KEY "steps"
#define SEED_KEY "seed" /* its values are repetitions of one setting, and have no order */
#define SOURCE_KEY "source"

/* The steps by which a study finds the axes. The first sets `varied`, `requested` and `processors`.
 * The second needs the entries' `cores`, and sets the points' `swept`. The third adds to a view's.
 */
void section_find_processors(struct section *section);
void section_find_swept(struct section *section);
void view_find_coordinates(struct section *section, struct view *view);

/* Sets `swept` and `measured` of the view of a user's chart. `x` may be NULL. */
void view_find_swept(struct view *view, const char *x);

/* Of such a view, all keys and coordinates: first those that its sections swept. */
GPtrArray *view_all_keys(const struct view *view);

/* The swept key or coordinate that is the problem's size, or NULL. */
const char *view_size_key(const struct view *view);

bool view_sweeps(const struct view *view, const char *name);

/* The value of a key that all measured entries have, or NULL. */
const char *view_common_value(const struct view *view, const char *name);

/* The swept keys but for one, which may be NULL. */
GPtrArray *view_swept_but(const struct view *view, const char *name);

/* `name` may be NULL. */
bool names_hold(const GPtrArray *keys, const char *name);

/* Removes a name from a list of keys and says whether it was there. */
bool names_remove(GPtrArray *keys, const char *name);

/* A key's value where it is a choice of its own, else NULL: a serial program has no core count to
 * choose, and only a hybrid one chooses its threads apart from its cores. */
const char *entry_choice(const struct entry *entry, const char *name);

/* Groups of the entries that agree in these choices: an array of arrays, in the natural order of
 * common/order.h. */
GPtrArray *entries_split(const GPtrArray *entries, const GPtrArray *keys);
GPtrArray *entries_split_by(const GPtrArray *entries, const char *name);

/* Splits each of such groups by one more choice. */
GPtrArray *entries_refine(const GPtrArray *groups, const char *name);

/* A view's measured entries, split into series along which only `name` changes. */
GPtrArray *view_series(const struct view *view, const char *name);

static inline struct entry *entries_first(const GPtrArray *entries) {
    return entries->pdata[0];
}

static inline struct entry *entries_last(const GPtrArray *entries) {
    return entries->pdata[entries->len - 1];
}

static inline struct entry *entries_middle(const GPtrArray *entries) {
    return entries->pdata[(entries->len - 1) / 2];
}

/* How many different numbers the entries have for a key; 0 if any is a text or a version. */
size_t entries_count_numbers(const GPtrArray *entries, const char *name);

/* "mpi, size=1024, cores=4", or "" if it makes none of these choices. */
char *entry_name(const struct entry *entry, const GPtrArray *keys);

/* "on 64 nodes" or "at size=1024". The entry must have the key. */
char *entry_place(const struct entry *entry, const char *name);

/* By all that its view swept but `name`, which may be NULL. Never empty. */
char *entry_title_but(const struct entry *entry, const char *name);

/* Its point's name, and then a row of that point, which may be NULL. Both may be "". */
char *entry_row_name(const struct entry *entry, const char *at);

/* With its section's title in front. */
char *entry_full_title(const struct entry *entry);

/* At most `most` of the items, evenly spread, with the first and the last. */
GPtrArray *thinned(const GPtrArray *items, guint most);
