/* `search = best`: which points of one problem need no further launch. */
#include "common/model/search.h"

#include "common/model/groups.h"
#include "common/statistics/sampling.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

enum { FEWEST_ROUNDS = 2, NEAREST_RIVALS = 3, MOST_AT_ONCE = 4 };

/* The chance that a point as good as the leader looks behind. The best is seldom far down the list,
 * so only the leader's nearest rivals need the strict test. */
static const double RISK = 0.12, NEAR_RISK = 0.01;

/* A point's samples in one row of the objective, as costs: lower is better. */
struct rival {
    const struct point *point;
    const struct measurement *measurement;
    double median, lowest;
    double hope; /* the lowest that its median may really be */
};

static gint by_median(gconstpointer left, gconstpointer right) {
    const double a = ((const struct rival *)left)->median,
                 b = ((const struct rival *)right)->median;
    return (a > b) - (a < b);
}

static gint by_hope(gconstpointer left, gconstpointer right) {
    const double a = ((const struct rival *)left)->hope, b = ((const struct rival *)right)->hope;
    return (a > b) - (a < b);
}

/* Those of the points that have samples enough in this row. */
static GArray *rivals_at(const GPtrArray *points, const char *objective, const char *at,
                         bool *is_positive) {
    GArray *rivals = g_array_new(false, false, sizeof(struct rival));
    *is_positive = true;
    for (guint i = 0; i < points->len; i++) {
        const struct rival rival = {.point = points->pdata[i],
                                    .measurement =
                                        point_measurement(points->pdata[i], objective, at)};
        if (!rival.measurement || rival.measurement->samples->len < FEWEST_ROUNDS)
            continue;
        *is_positive &= measurement_is_positive(rival.measurement);
        g_array_append_val(rivals, rival);
    }
    return rivals;
}

/* Sets a rival's costs, and adds the steps from each of its samples to the next. */
static void score(struct rival *rival, bool is_log, GArray *steps) {
    g_autoptr(GArray) values = measurement_values(rival->measurement);
    double *costs = doubles_of(values);
    const double sign = point_is_better_higher(rival->point) ? -1 : 1;
    for (guint i = 0; i < values->len; i++) {
        costs[i] = sign * (is_log ? log(costs[i]) : costs[i]);
        if (i > 0)
            g_array_append_vals(steps, &(double){fabs(costs[i] - costs[i - 1])}, 1);
    }
    rival->median = sampling_median(costs, values->len);
    rival->lowest = costs[0];
}

/* The standard deviation of a launch, from the mean step. Stray launches count only up to a limit.
 */
static double noise_of(const GArray *steps) {
    const double limit = 4 * sampling_median(doubles_of(steps), steps->len);
    double sum = 0;
    for (guint i = 0; i < steps->len; i++)
        sum += fmin(doubles_of(steps)[i], limit);
    return sum / steps->len * sqrt(G_PI) / 2;
}

/* How many standard errors of a mean put a rival behind. One that has lasted is judged after every
 * round, so the risk is spread over those looks. */
static double critical_distance(guint place, guint count, double freedom) {
    if (count <= SAMPLING_FEWEST || place > NEAREST_RIVALS)
        return gsl_cdf_tdist_Qinv(place <= NEAREST_RIVALS ? NEAR_RISK : RISK, freedom);
    return gsl_cdf_tdist_Qinv(NEAR_RISK / (count - SAMPLING_FEWEST), freedom);
}

/* Adds the points that deserve a launch by this row to `contenders`. Returns its leader. */
static const struct point *judge_row(const GPtrArray *points, const struct measurement *row,
                                     GHashTable *contenders) {
    bool is_log = false;
    g_autoptr(GArray) rivals = rivals_at(points, row->metric, row->at, &is_log);
    g_autoptr(GArray) steps = g_array_new(false, false, sizeof(double));
    if (rivals->len == 0)
        return NULL;
    for (guint i = 0; i < rivals->len; i++)
        score(&g_array_index(rivals, struct rival, i), is_log, steps);
    g_array_sort(rivals, by_median);

    const double noise = noise_of(steps), freedom = fmax(0.75 * steps->len, 1);
    const struct rival *leader = &g_array_index(rivals, struct rival, 0);
    const double negligible = leader->point->keys.precision * (is_log ? 1 : fabs(leader->median));
    g_autoptr(GArray) open = g_array_new(false, false, sizeof(struct rival));
    g_hash_table_add(contenders, (gpointer)leader->point);
    for (guint i = 1; i < rivals->len; i++) {
        struct rival *rival = &g_array_index(rivals, struct rival, i);
        const guint count = rival->measurement->samples->len;
        const double error = noise * sqrt(1.0 / count + 1.0 / leader->measurement->samples->len);
        const double margin = fmax(critical_distance(i, count, freedom) * error, negligible);
        const bool may_be_stray = count == FEWEST_ROUNDS && rival->lowest <= leader->median;
        if (rival->median - leader->median > margin && !may_be_stray)
            continue;
        rival->hope = rival->median - 2 * noise / sqrt(count);
        if (point_is_finished(rival->point))
            g_hash_table_add(contenders, (gpointer)rival->point);
        else
            g_array_append_val(open, *rival);
    }

    /* The others wait, for most of them will be clearly behind once the best is better known. */
    g_array_sort(open, by_hope);
    for (guint i = 0; i < MIN(open->len, MOST_AT_ONCE); i++)
        g_hash_table_add(contenders, (gpointer)g_array_index(open, struct rival, i).point);
    return leader->point;
}

GHashTable *search_winners(const GPtrArray *points) {
    if (points->len < 2 || !point_is_searched(points->pdata[0]))
        return NULL;
    g_autoptr(GPtrArray) field = g_ptr_array_new();
    g_autoptr(GHashTable) contenders = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < points->len; i++) {
        struct point *point = points->pdata[i];
        const struct launch *last = point_last_launch(point);
        if (point->rounds < FEWEST_ROUNDS && (!last || last->status == STATUS_OK))
            g_hash_table_add(contenders, point);
        else if (point->rounds && last->status != STATUS_FAILED && last->status != STATUS_TIMEOUT)
            g_ptr_array_add(field, point);
    }

    /* With a table, a point is behind only if it is so in every row. */
    const struct point *first = field->len ? field->pdata[0] : NULL, *leader = NULL;
    for (guint i = 0; first && i < first->measurements->len; i++) {
        const struct measurement *row = first->measurements->pdata[i];
        const struct point *ahead = g_str_equal(row->metric, point_objective(first))
                                        ? judge_row(field, row, contenders)
                                        : NULL;
        leader = leader ? leader : ahead;
    }
    GHashTable *winners = g_hash_table_new(NULL, NULL);
    for (guint i = 0; leader && i < field->len; i++)
        if (!g_hash_table_contains(contenders, field->pdata[i]))
            g_hash_table_insert(winners, field->pdata[i], (gpointer)leader);
    if (leader && g_hash_table_size(contenders) == 1 && leader->rounds >= SAMPLING_FEWEST &&
        !leader->keys.rounds)
        g_hash_table_insert(winners, (gpointer)leader, (gpointer)leader);
    return winners;
}

/* Other launches may follow that record, for a profile or for a key that was added. */
bool search_has_left(const struct point *point) {
    for (guint i = point->launches->len; i-- > 0;) {
        const struct launch *launch = point->launches->pdata[i];
        if (launch->status == STATUS_SKIPPED)
            return launch->ending == ENDING_OUTRUN || launch->ending == ENDING_WON;
    }
    return false;
}

static bool name_search(GString *name, const void *item, G_GNUC_UNUSED const void *context) {
    const struct point *point = item;
    group_name_add(name, point->problem, point_objective(point));
    return point_is_searched(point);
}

static void judge_search(const GPtrArray *peers) {
    g_autoptr(GHashTable) winners = search_winners(peers);
    for (guint i = 0; winners && i < peers->len; i++) {
        struct point *point = peers->pdata[i];
        const struct point *winner = g_hash_table_lookup(winners, point);
        if (winner && search_has_left(point))
            point->standing = winner == point ? STANDING_WON : STANDING_OUTRUN;
    }
}

void searches_judge(GPtrArray *points) {
    for (guint i = 0; i < points->len; i++)
        ((struct point *)points->pdata[i])->standing = STANDING_OPEN;
    g_autoptr(Groups) searches = groups_create(points, name_search, NULL);
    for (guint i = 0; i < searches->all->len; i++)
        judge_search(searches->all->pdata[i]);
}
