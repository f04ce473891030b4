/* pins.csv: rows of label, subject and value. A later row replaces an earlier one. */
#pragma once

#include "jobs/store/folder.h"

struct fingerprint_file;

struct fingerprint_file *fingerprint_file_open(const struct folder *folder, GError **error);
void fingerprint_file_close(struct fingerprint_file *file);

bool fingerprint_file_is_empty(const struct fingerprint_file *file);

/* NULL if there is no such row. The label may be NULL. */
const char *fingerprint_file_get(const struct fingerprint_file *file, const char *label,
                                 const char *subject);

/* Takes the folder's lock, and reads what other jobs have added. */
bool fingerprint_file_lock(struct fingerprint_file *file, GError **error);
void fingerprint_file_unlock(struct fingerprint_file *file);

/* Adds a row, unless the file has it. It is written by the next fingerprint_file_write, which needs
 * the lock, or else, if it can be, when the file is closed. */
void fingerprint_file_add(struct fingerprint_file *file, const char *label, const char *subject,
                          const char *value);
bool fingerprint_file_write(struct fingerprint_file *file, GError **error);

/* Writes the rows that concern some points, from one folder into another or the same. */
bool fingerprint_file_copy(const char *from, const char *to, const GPtrArray *points,
                           GError **error);

/* A subject that concerns one point alone ends in this and the point's id. */
#define OF_POINT " of point "
