/* Named texts in the order in which they were first set: a point's keys, a launch's notes. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct record;

struct record *record_create(void);
struct record *record_copy(const struct record *record);
void record_destroy(struct record *record);

typedef struct record Record;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Record, record_destroy)

void record_set(struct record *record, const char *name, const char *value);
void record_set_count(struct record *record, const char *name, uint64_t value);
void record_set_real(struct record *record, const char *name, double value);
void record_unset(struct record *record, const char *name);

/* Sets all that `other` holds. */
void record_merge(struct record *record, const struct record *other);

/* NULL if the name is not set. */
const char *record_get(const struct record *record, const char *name);
bool record_is(const struct record *record, const char *name, const char *value);

/* Typed views of values in the canonical form of options.h. A value that is unset or no number
 * ("auto") reads as 0 from record_count and as NaN from record_real. Durations are seconds. */
uint64_t record_count(const struct record *record, const char *name);
double record_real(const struct record *record, const char *name);
bool record_flag(const struct record *record, const char *name);

size_t record_size(const struct record *record);
const char *record_name_at(const struct record *record, size_t index);
const char *record_value_at(const struct record *record, size_t index);
