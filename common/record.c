/* Named texts in the order in which they were first set. */
#include "common/record.h"

#include <math.h>
#include <string.h>

#include "common/number.h"

/* A record has a few dozen fields and a study has many records, so an array beats a hash table in
 * space and matches it in time. Name and value share one allocation. */
struct record_field {
    char *name;
    uint32_t name_size, hash;
};

struct record {
    GArray *fields;
};

static struct record_field *field_at(const struct record *record, size_t index) {
    return &g_array_index(record->fields, struct record_field, index);
}

static struct record_field field_create(const char *name, const char *value) {
    const size_t name_size = strlen(name) + 1, value_size = strlen(value) + 1;
    char *both = g_malloc(name_size + value_size);
    memcpy(both, name, name_size);
    memcpy(both + name_size, value, value_size);
    return (struct record_field){both, (uint32_t)name_size, g_str_hash(name)};
}

static const char *value_of(const struct record_field *field) {
    return field->name + field->name_size;
}

static struct record_field *find(const struct record *record, const char *name) {
    const uint32_t hash = g_str_hash(name);
    for (size_t i = 0; i < record->fields->len; i++) {
        struct record_field *field = field_at(record, i);
        if (field->hash == hash && strcmp(field->name, name) == 0)
            return field;
    }
    return NULL;
}

struct record *record_create(void) {
    struct record *record = g_new(struct record, 1);
    record->fields = g_array_new(false, false, sizeof(struct record_field));
    return record;
}

struct record *record_copy(const struct record *record) {
    struct record *copy = record_create();
    for (size_t i = 0; i < record->fields->len; i++) {
        const struct record_field field =
            field_create(field_at(record, i)->name, value_of(field_at(record, i)));
        g_array_append_val(copy->fields, field);
    }
    return copy;
}

void record_destroy(struct record *record) {
    if (!record)
        return;
    for (size_t i = 0; i < record->fields->len; i++)
        g_free(field_at(record, i)->name);
    g_array_unref(record->fields);
    g_free(record);
}

void record_set(struct record *record, const char *name, const char *value) {
    /* Made first, since the arguments may point into the field that is replaced. */
    const struct record_field field = field_create(name, value);
    struct record_field *old = find(record, name);
    if (old) {
        g_free(old->name);
        *old = field;
    } else {
        g_array_append_val(record->fields, field);
    }
}

void record_set_count(struct record *record, const char *name, uint64_t value) {
    record_set(record, name, number_count(value).text);
}

void record_set_real(struct record *record, const char *name, double value) {
    record_set(record, name, number_real(value).text);
}

void record_unset(struct record *record, const char *name) {
    struct record_field *field = find(record, name);
    if (!field)
        return;
    g_free(field->name);
    g_array_remove_index(record->fields, (guint)(field - field_at(record, 0)));
}

void record_merge(struct record *record, const struct record *other) {
    for (size_t i = 0; i < other->fields->len; i++)
        record_set(record, field_at(other, i)->name, value_of(field_at(other, i)));
}

const char *record_get(const struct record *record, const char *name) {
    const struct record_field *field = find(record, name);
    return field ? value_of(field) : NULL;
}

bool record_is(const struct record *record, const char *name, const char *value) {
    return g_strcmp0(record_get(record, name), value) == 0;
}

uint64_t record_count(const struct record *record, const char *name) {
    const char *text = record_get(record, name);
    uint64_t value = 0;
    return text && number_parse_count(text, &value) ? value : 0;
}

double record_real(const struct record *record, const char *name) {
    const char *text = record_get(record, name);
    double value = NAN;
    return text && number_parse_real(text, &value) ? value : NAN;
}

bool record_flag(const struct record *record, const char *name) {
    return record_is(record, name, "yes");
}

size_t record_size(const struct record *record) {
    return record->fields->len;
}

const char *record_name_at(const struct record *record, size_t index) {
    return field_at(record, index)->name;
}

const char *record_value_at(const struct record *record, size_t index) {
    return value_of(field_at(record, index));
}
