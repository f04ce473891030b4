/* One launch of every point before the next of any, and those of peers side by side, so that a slow
 * spell of the machine touches alike the points that will be compared. */
#include "jobs/run/rounds.h"

#include "common/statistics/sampling.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

/* ---- `search = best`: which points of one problem need no further launch ---- */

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

/* From each point that is clearly behind, or must wait for better ones, to the one that leads, and
 * from that to itself once it is alone and has an interval. NULL if the points hold no search.
 *
 * It follows from the samples alone. So a search can resume, and a point that was behind a lucky
 * leader comes back when that luck wears off. */
static GHashTable *search_winners(const GPtrArray *points) {
    if (points->len < 2 || !point_is_searched(points->pdata[0]))
        return NULL;
    g_autoptr(GPtrArray) field = g_ptr_array_new();
    g_autoptr(GHashTable) contenders = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < points->len; i++) {
        struct point *point = points->pdata[i];
        const struct launch *last = point_last_launch(point);
        if (point->rounds < FEWEST_ROUNDS && (!last || last->status == STATUS_OK))
            g_hash_table_add(contenders, point);
        else if (point->rounds && last->status != STATUS_FAILED && last->status != STATUS_TIMEOUT &&
                 !point_is_outrun(point))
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

/* ---- Rounds ---- */

struct member {
    struct point *point;
    const struct point *winner; /* see rounds_winner_over */
    bool is_dropped;
    bool was_finished; /* at some time: a further launch can undo that */
};

struct group {
    const GPtrArray *peers; /* all of them, open or not */
    GPtrArray *members;
    double place; /* see schedule_place */
};

struct rounds {
    const struct schedule *schedule;
    GHashTable *members; /* struct point -> struct member */
    GPtrArray *groups;   /* those that are not done, in the last round's order */
    GArray *turns;
    GRand *random;
    uint32_t count;
};

static void group_destroy(struct group *group) {
    g_ptr_array_unref(group->members);
    g_free(group);
}

/* The seed is the work to be done, so the same sweep runs in the same order anywhere. */
struct rounds *rounds_create(const struct schedule *schedule, const GPtrArray *points) {
    struct rounds *rounds = g_new(struct rounds, 1);
    *rounds =
        (struct rounds){.schedule = schedule,
                        .members = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                        .groups = g_ptr_array_new_with_free_func((GDestroyNotify)group_destroy),
                        .turns = g_array_new(false, false, sizeof(struct turn))};
    g_autoptr(GHashTable) groups = g_hash_table_new(NULL, NULL);
    guint32 seed = 0;
    for (guint i = 0; i < points->len; i++) {
        struct point *point = points->pdata[i];
        const GPtrArray *peers = schedule_peers(schedule, point);
        struct group *group = g_hash_table_lookup(groups, peers);
        if (!group) {
            group = g_new(struct group, 1);
            *group = (struct group){peers, g_ptr_array_new(), schedule_place(schedule, point)};
            g_hash_table_insert(groups, (gpointer)peers, group);
            g_ptr_array_add(rounds->groups, group);
        }
        struct member *member = g_memdup2(&(struct member){.point = point}, sizeof *member);
        g_hash_table_insert(rounds->members, point, member);
        g_ptr_array_add(group->members, member);
        seed = 31 * seed + g_str_hash(point->id) + point->launches->len;
    }
    rounds->random = g_rand_new_with_seed(seed);
    return rounds;
}

void rounds_destroy(struct rounds *rounds) {
    if (!rounds)
        return;
    g_ptr_array_unref(rounds->groups);
    g_hash_table_unref(rounds->members);
    g_array_unref(rounds->turns);
    g_rand_free(rounds->random);
    g_free(rounds);
}

/* Every second round is the one before it backwards. That cancels a steady trend, and whatever
 * slows every other launch, where chance alone would only do so in the long run. */
static void rearrange(const struct rounds *rounds, GPtrArray *items) {
    const bool is_mirror = rounds->count % 2 == 0;
    for (guint i = 0; i < (is_mirror ? items->len / 2 : items->len); i++) {
        const guint other =
            is_mirror ? items->len - 1 - i
                      : (guint)g_rand_int_range(rounds->random, (gint32)i, (gint32)items->len);
        gpointer item = items->pdata[i];
        items->pdata[i] = items->pdata[other];
        items->pdata[other] = item;
    }
}

static gint by_place(gconstpointer left, gconstpointer right) {
    const double a = (*(struct group *const *)left)->place,
                 b = (*(struct group *const *)right)->place;
    return (a > b) - (a < b);
}

static bool has_budget_left(const struct point *point) {
    const struct stopping_rule rule = point_stopping_rule(point);
    return !rule.rounds && point->spent < rule.budget;
}

/* Sets each member's winner. Returns whether one has yet to finish. */
static bool review(const struct group *group) {
    g_autoptr(GHashTable) winners = search_winners(group->peers);
    bool is_unfinished = false;
    for (guint i = 0; i < group->members->len; i++) {
        struct member *member = group->members->pdata[i];
        if (member->is_dropped)
            continue;
        const bool is_finished = point_is_finished(member->point);
        member->was_finished |= is_finished;
        member->winner =
            winners && !is_finished ? g_hash_table_lookup(winners, member->point) : NULL;
        is_unfinished |= !member->was_finished && !member->winner;
    }
    return is_unfinished;
}

/* Keep launching a precise point, within its budget, while points compared with it need rounds, so
 * that they stay paired. Profiles come when the rounds are over. Returns whether it added a turn.
 */
static bool add_turns(struct rounds *rounds, const struct group *group) {
    const bool peers_need_rounds = review(group);
    const guint before = rounds->turns->len;
    for (guint i = 0; i < group->members->len; i++) {
        const struct member *member = group->members->pdata[i];
        struct point *point = member->point;
        if (member->is_dropped)
            continue;
        const bool gets_round =
            point_has_demands(point) ||
            (!member->winner &&
             ((peers_need_rounds && has_budget_left(point) && !point_is_decided(point)) ||
              schedule_needs_round(point)));
        const struct turn turn = {point, gets_round ? LAUNCH_ROUND : LAUNCH_PROFILE};
        if (gets_round || (!peers_need_rounds && point_lacks_profiles(point)))
            g_array_append_val(rounds->turns, turn);
    }
    return rounds->turns->len > before;
}

const GArray *rounds_next(struct rounds *rounds) {
    GPtrArray *groups = rounds->groups;
    rounds->count++;
    /* The problems first come as they were written, so that small ones show a mistake early. */
    if (rounds->count == 1)
        g_ptr_array_sort(groups, by_place); /* stable */
    else
        rearrange(rounds, groups);
    g_array_set_size(rounds->turns, 0);
    guint kept = 0;
    for (guint i = 0; i < groups->len; i++) {
        struct group *group = groups->pdata[i];
        rearrange(rounds, group->members);
        if (add_turns(rounds, group)) {
            groups->pdata[i] = groups->pdata[kept];
            groups->pdata[kept++] = group;
        }
    }
    g_ptr_array_set_size(groups, (gint)kept);
    return rounds->turns;
}

void rounds_drop(struct rounds *rounds, const struct point *point) {
    ((struct member *)g_hash_table_lookup(rounds->members, point))->is_dropped = true;
}

const struct point *rounds_winner_over(const struct rounds *rounds, const struct point *point) {
    const struct member *member = g_hash_table_lookup(rounds->members, point);
    return member->is_dropped ? NULL : member->winner;
}

struct time_left rounds_time_left(const struct rounds *rounds, double typical) {
    struct time_left left = {0};
    for (guint i = 0; i < rounds->turns->len; i++) {
        const struct point *point = g_array_index(rounds->turns, struct turn, i).point;
        if (((const struct member *)g_hash_table_lookup(rounds->members, point))->is_dropped)
            continue;
        const struct stopping_rule rule = point_stopping_rule(point);
        const double each = point->rounds ? point->spent / point->rounds : typical;
        const double asked = rule.rounds ? (double)rule.rounds : SAMPLING_FEWEST;
        const double seconds = each * fmax(asked - point->rounds, 0);
        left.least += point_is_searched(point) ? 0 : seconds;
        left.most += rule.rounds ? seconds : fmax(seconds, rule.budget - point->spent);
    }
    return left;
}
