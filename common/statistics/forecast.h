/* What a series of measurements says about points that were not measured. */
#pragma once

#include "common/statistics/law_fit.h"

/* An interval whose top is more times its bottom says nothing. */
enum { FORECAST_WIDEST = 20 };

enum forecast_verdict {
    FORECAST_SOUND,
    FORECAST_TOO_FEW,      /* see FIT_FEWEST */
    FORECAST_NOT_POSITIVE, /* a value is zero, negative or out of all range */
    FORECAST_POOR_FIT,     /* the points of two keys lie on no grid, and near no law */
    FORECAST_TOO_WIDE,     /* this and the next are of one target, and so from forecast_judge */
    FORECAST_UNSTEADY,     /* too wide, but only because the last points break their trend */
};

struct forecast {
    enum forecast_verdict verdict; /* unless it is sound, the rest means nothing */
    size_t keys;
    bool rate;
    GArray *costs;  /* struct datum, in rising order of their keys; a rate is inverted */
    struct law law; /* the shape of the cost beyond the points */

    /* The standard errors of the cost's logarithm, one doubling away from a point. */
    double faster, slower;
};

/* Never NULL. Points with a key that is not positive are passed over. */
struct forecast *forecast_create(const struct law_fit_data *data);
struct forecast *forecast_ref(struct forecast *forecast);
void forecast_unref(struct forecast *forecast);

typedef struct forecast Forecast;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Forecast, forecast_unref)

/* Whether a forecast for this target can be defended. */
enum forecast_verdict forecast_judge(const struct forecast *forecast, const double keys[LAW_KEYS]);

/* The rest needs a forecast that is sound. */

/* The measured point from which the forecast for this target starts. */
const struct datum *forecast_origin(const struct forecast *forecast, const double keys[LAW_KEYS]);

/* The law of the cost that leads from that point to the target. */
struct law forecast_law(const struct forecast *forecast, const double keys[LAW_KEYS]);

/* The cost with its 95% interval; and the same in the unit of the measurements. */
struct estimate forecast_cost(const struct forecast *forecast, const double keys[LAW_KEYS]);
struct estimate forecast_at(const struct forecast *forecast, const double keys[LAW_KEYS]);
