/* The one line of a failed program's output that tells why it failed. */
#pragma once

#include <glib.h>

/* Fit for one line of a terminal; empty if nothing tells. */
char *last_words(const GString *out, const GString *err);
