/* One launch of every point before the next of any, and those of peers side by side, so that a slow
 * spell of the machine touches alike the points that will be compared. */
#include "jobs/run/rounds.h"

#include "common/model/search.h"
#include "common/statistics/sampling.h"

#include <math.h>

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
        const struct cost cost = cost_of(point, schedule_needs_round(point),
                                         isnan(point->keys.estimate) ? typical : NAN);
        left.least += point_is_searched(point) ? 0 : cost.each * (double)cost.launches;
        left.most += cost.source < COST_TIMEOUT || !isnan(typical) ? cost.seconds : NAN;
    }
    return left;
}
