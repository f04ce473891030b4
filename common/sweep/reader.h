/* Reads sweep files as people type them. */
#pragma once

#include "common/sweep/ini.h"

/* A file and those that it includes. */
struct ini *ini_read(const char *path, GError **error);

/* The same for text in memory, which may include nothing. `name` is for messages. */
struct ini *ini_parse(const char *name, const char *text, GError **error);
