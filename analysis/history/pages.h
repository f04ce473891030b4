/* A chart of each course, and a page that shows them. */
#pragma once

#include "analysis/history/history.h"

/* Writes history.html and charts/ into a folder, and says so on stderr. */
bool history_write_pages(const struct history *history, const struct study *study, double threshold,
                         const char *folder, GError **error);
