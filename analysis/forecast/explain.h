/* A fit in words. */
#pragma once

#include "analysis/study/fits.h"
#include "common/number.h"

/* "cores=256, size=1000000" */
char *fit_place_text(const struct fit *fit, const double keys[LAW_KEYS]);

/* The likeliest law, as arithmetic on the keys; NULL if there is none. */
char *fit_law_text(const struct fit *fit);

/* "the law changes between size=4 and size=8"; NULL if it does not. */
char *fit_knee_text(const struct fit *fit);

/* What a fit without the largest point made of that point; NULL if there was no check. */
char *fit_check_text(const struct fit *fit);

/* Why there is no forecast, for any verdict but the sound one. It names the nearest law and what
 * speaks against that. */
char *fit_objection(const struct fit *fit, enum forecast_verdict verdict);

/* A key's value, with every digit of a whole one. */
struct number_text key_value_text(double value);

/* The caveats of these entries that make what follows from them doubtful, such as "disturbed and
 * oversubscribed"; usually "". Drift is no doubt about paired ratios. */
char *entries_doubts(const GPtrArray *entries, bool paired);
