#include "jobs/profile/figures.h"

#include "common/model/resources.h"
#include "common/number.h"

#include <inttypes.h>
#include <math.h>

/* A rank's time outside MPI, and what its threads did in that time, summed over them. */
struct shares {
    double outside_mpi, useful, serial, idle;
};

/* Threads that wait while their rank is in MPI have lost that time to MPI, so it is not counted
 * again as idling. Threads that go on working keep their rank from counting as in MPI. */
static struct shares shares_of(const struct profile_rank *rank, double threads) {
    const double alone = fmax(0, rank->span - rank->regions - rank->mpi_outside);
    const double useful = alone + rank->useful;
    const double serial = (threads - 1) * alone + fmax(0, threads * rank->regions - rank->teams);
    const double outside_mpi =
        fmax(rank->span - rank->mpi_outside - rank->mpi_inside, (useful + serial) / threads);
    return (struct shares){outside_mpi, useful, serial,
                           fmax(0, threads * outside_mpi - useful - serial)};
}

static double other_work(const struct profile_rank *rank) {
    return fmax(0, rank->other_cpu - rank->other_mpi);
}

/* Whether threads that are neither main threads nor OpenMP's take a part of the work, as those of a
 * BLAS may. One that only listens for messages takes none. */
static bool has_other_workers(const struct profiled_program *program, uint64_t threads) {
    double work = 0, whole = 0;
    for (guint i = 0; i < program->ranks->len; i++) {
        work += other_work(profiled_rank(program, i));
        whole += profiled_rank(program, i)->span * (double)threads;
    }
    return work > fmax(0.05 * whole, 0.01);
}

/* Such workers count like OpenMP's: a rank is in MPI for their share, unless they go on working. */
static struct profile_rank with_other_workers(struct profile_rank rank, double threads) {
    rank.mpi_outside = fmin(fmax(rank.mpi_outside, rank.other_mpi / threads),
                            fmax(0, rank.span - rank.mpi_inside - other_work(&rank) / threads));
    return rank;
}

/* What all the figures are made from. */
struct profile {
    const struct profiled_program *program;
    double ranks, threads, span;
    double repetitions;    /* totals are divided by this, so that a driver's are those of one */
    struct shares *shares; /* of each rank */
    struct shares sum;
    guint busiest;
};

static struct profile profile_of(const struct profiled_program *program, uint64_t threads_given) {
    const struct profile_rank *ranks = profiled_rank(program, 0);
    const uint64_t team = profiled_threads(program);
    const bool has_others = has_other_workers(program, threads_given);
    struct profile profile = {.program = program,
                              .ranks = program->ranks->len,
                              .threads = team ? (double)MAX(team, threads_given) : 1,
                              .span = profiled_span(program),
                              .repetitions = (double)MAX(1, ranks->repetitions),
                              .shares = g_new0(struct shares, program->ranks->len)};
    for (guint i = 0; i < program->ranks->len; i++) {
        const struct profile_rank rank =
            has_others ? with_other_workers(ranks[i], (double)threads_given) : ranks[i];
        const struct shares own = profile.shares[i] = shares_of(&rank, profile.threads);
        profile.sum.outside_mpi += own.outside_mpi;
        profile.sum.useful += own.useful;
        profile.sum.serial += own.serial;
        profile.sum.idle += own.idle;
        if (own.outside_mpi > profile.shares[profile.busiest].outside_mpi)
            profile.busiest = i;
    }
    return profile;
}

static void observe_total(const struct profile *profile, const char *metric, const char *at,
                          double total, struct launch *launch) {
    launch_observe(launch, metric, at, total / profile->repetitions);
}

static void observe_share(const char *metric, double part, double whole, struct launch *launch) {
    if (whole > 0)
        launch_observe(launch, metric, NULL, fmin(1, part / whole));
}

static void observe_workers(const struct profile *profile, bool has_openmp, struct launch *launch) {
    const struct shares sum = profile->sum;
    const double workers = profile->ranks * profile->threads;
    const double longest = profile->shares[profile->busiest].outside_mpi;
    observe_share("parallel_efficiency", sum.useful, workers * profile->span, launch);
    observe_total(profile, "useful_core_seconds", NULL, sum.useful, launch);
    if (profile->program->has_mpi) {
        observe_total(profile, "imbalance_core_seconds", NULL,
                      fmax(0, workers * longest - profile->threads * sum.outside_mpi), launch);
        observe_total(profile, "communication_core_seconds", NULL,
                      fmax(0, workers * (profile->span - longest)), launch);
    }
    if (has_openmp) {
        const double all = sum.useful + sum.serial + sum.idle;
        observe_share("openmp_efficiency", sum.useful, all, launch);
        observe_share("openmp_serialisation", sum.useful, sum.useful + sum.serial, launch);
        observe_share("openmp_balance", sum.useful + sum.serial, all, launch);
        observe_total(profile, "serial_core_seconds", NULL, sum.serial, launch);
        observe_total(profile, "idle_core_seconds", NULL, sum.idle, launch);
    }
}

static void observe_ranks(const struct profile *profile, struct launch *launch) {
    const guint count = profile->program->ranks->len;
    const double longest = profile->shares[profile->busiest].outside_mpi;
    observe_share("load_balance", profile->sum.outside_mpi / count, longest, launch);
    observe_share("communication_efficiency", longest, profile->span, launch);
    launch_observe(launch, "busiest_rank", NULL, profile->busiest);

    const guint width = (count + PROFILE_RANK_GROUPS - 1) / PROFILE_RANK_GROUPS;
    g_autoptr(Record) coordinates = record_create();
    for (guint first = 0; first < count; first += width) {
        const guint end = MIN(first + width, count);
        double sum = 0, least = INFINITY, most = 0;
        for (guint i = first; i < end; i++) {
            sum += profile->shares[i].outside_mpi;
            least = fmin(least, profile->shares[i].outside_mpi);
            most = fmax(most, profile->shares[i].outside_mpi);
        }
        record_set_count(coordinates, "rank", first);
        const char *at = coordinates_intern(coordinates);
        observe_total(profile, "rank_seconds", at, sum / (end - first), launch);
        if (width > 1) {
            observe_total(profile, "rank_seconds_min", at, least, launch);
            observe_total(profile, "rank_seconds_max", at, most, launch);
        }
    }
}

struct call_line {
    const char *function, *at; /* interned */
    double calls, seconds, bytes;
};

static const char *site_coordinates(const char *function, const char *site) {
    g_autoptr(Record) coordinates = record_create();
    record_set(coordinates, "function", function);
    record_set(coordinates, "site", site);
    return coordinates_intern(coordinates);
}

/* A compiler may make several calls of one in the source. */
static void add_to_line(GArray *lines, struct call_line line) {
    for (guint i = 0; i < lines->len; i++) {
        struct call_line *known = &g_array_index(lines, struct call_line, i);
        if (known->at != line.at)
            continue;
        known->calls += line.calls;
        known->seconds += line.seconds;
        known->bytes += line.bytes;
        return;
    }
    g_array_append_val(lines, line);
}

static gint costliest_first(gconstpointer left, gconstpointer right) {
    const struct call_line *a = left, *b = right;
    return (a->seconds < b->seconds) - (a->seconds > b->seconds);
}

/* A rank's span ends as it calls MPI_Finalize, where it waits for the last one to do so. A region's
 * idle time is a thread's mean. */
static double seconds_at(const struct profile *profile, const struct profile_site *site) {
    if (g_str_equal(site->function, REGION_FUNCTION))
        return site->seconds / profile->threads;
    if (!g_str_equal(site->function, "MPI_Finalize"))
        return site->seconds;
    double waits = 0;
    for (guint i = 0; i < profile->program->ranks->len; i++)
        waits += profile->span - profiled_rank(profile->program, i)->span;
    return waits * site->calls / profile->ranks;
}

static void observe_sites(const struct profile *profile, bool with_regions, struct symbols *symbols,
                          struct launch *launch) {
    g_autoptr(GArray) lines = g_array_new(false, false, sizeof(struct call_line));
    for (guint i = 0; i < profile->program->sites->len; i++) {
        const struct profile_site *site =
            &g_array_index(profile->program->sites, struct profile_site, i);
        if (!with_regions && g_str_equal(site->function, REGION_FUNCTION))
            continue;
        g_autofree char *name =
            site->object ? symbols_name_call(symbols, site->object, site->address) : NULL;
        add_to_line(lines,
                    (struct call_line){site->function,
                                       site_coordinates(site->function, name ? name : "elsewhere"),
                                       site->calls, seconds_at(profile, site), site->bytes});
    }
    g_array_sort(lines, costliest_first);
    g_autoptr(GArray) kept = g_array_new(false, false, sizeof(struct call_line));
    for (guint i = 0; i < lines->len; i++) {
        struct call_line line = g_array_index(lines, struct call_line, i);
        if (i >= PROFILE_SITES)
            line.at = site_coordinates(line.function, "elsewhere");
        add_to_line(kept, line);
    }
    for (guint i = 0; i < kept->len; i++) {
        const struct call_line *line = &g_array_index(kept, struct call_line, i);
        observe_total(profile, "site_seconds", line->at, line->seconds / profile->ranks, launch);
        observe_total(profile, "site_calls", line->at, line->calls, launch);
        observe_total(profile, "site_bytes", line->at, line->bytes, launch);
    }
}

/* Whether the time of every thread is known. If not, the note says why. */
static bool sees_threads(const struct profiled_program *program, uint64_t threads_given,
                         struct launch *launch) {
    for (guint i = 0; i < program->ranks->len; i++) {
        if (!profiled_rank(program, i)->is_obscure)
            continue;
        launch_note_profile(launch,
                            "the threads were not timed: the program nests parallel regions, runs "
                            "several at once, or exits inside one");
        return false;
    }
    const bool has_others = has_other_workers(program, threads_given);
    if (has_others)
        launch_note_profile(launch, "the threads were not timed: some that work are not OpenMP's, "
                                    "as in a BLAS with POSIX threads");
    else if (threads_given > 1 && !profiled_threads(program))
        launch_note_profile(
            launch, "the threads were not timed: the profiler saw no OpenMP region, so the program "
                    "has none, links OpenMP statically, or starts threads in another way");
    else
        return true;
    return false;
}

/* Start-up is outside the span, and so is all but the kernel of a driver. A script, though, may
 * have spent the launch in a program that the profiler cannot enter. */
static bool is_a_bystander(const struct profiled_program *program, double elapsed) {
    const double span = profiled_span(program);
    return !program->has_mpi && !profiled_threads(program) &&
           !profiled_rank(program, 0)->repetitions && span < elapsed / 2 && elapsed - span > 0.25;
}

const char *profile_span_fault(const struct profiled_program *program) {
    guint controlled = 0;
    for (guint i = 0; i < program->ranks->len; i++)
        controlled += profiled_rank(program, i)->is_controlled;
    return !controlled                        ? NULL
           : controlled < program->ranks->len ? "only some ranks call MPI_Pcontrol"
           : profiled_span(program) < 1e-3
               ? "MPI_Pcontrol leaves less than a millisecond to profile"
               : NULL;
}

void profile_observe(const struct profiled_program *program, const struct keys *keys,
                     struct symbols *symbols, struct launch *launch) {
    const uint64_t ranks_given = keys->ranks;
    const uint64_t threads_given = MAX(1, keys->threads);
    if (ranks_given > 1 && program->ranks->len != ranks_given) {
        launch_note_profile(launch, "the profiler saw %s with %u ranks, not %" PRIu64,
                            program->name, program->ranks->len, ranks_given);
        return;
    }
    if (keys->parallel & PARALLEL_RANKS && !program->has_mpi && !profiled_threads(program)) {
        launch_note_profile(
            launch, "the profiler saw no call of MPI_Init; the program may be linked statically");
        return;
    }
    if (is_a_bystander(program, launch->elapsed)) {
        launch_note_profile(
            launch, "the profiler saw only %s, for %s of %s; the program may be linked statically",
            program->name, number_duration(profiled_span(program)).text,
            number_duration(launch->elapsed).text);
        return;
    }
    if (profile_span_fault(program)) {
        launch_note_profile(launch, "%s", profile_span_fault(program));
        return;
    }
    if (program->others)
        launch_note_profile(
            launch, "the launch ran %u parallel programs, and only the longest, %s, is shown",
            program->others + 1, program->name);

    /* Many programs with ranks alone link a library that opens regions for one thread. */
    const uint64_t team = profiled_threads(program);
    const bool has_openmp = team > 1 || (team && keys->parallel & PARALLEL_THREADS);
    const struct profile profile = profile_of(program, threads_given);
    observe_total(&profile, "profile_seconds", NULL, profile.span, launch);
    const bool has_workers = sees_threads(program, threads_given, launch);
    if (has_workers)
        observe_workers(&profile, has_openmp, launch);
    if (program->has_mpi)
        observe_ranks(&profile, launch);
    observe_sites(&profile, has_workers && has_openmp, symbols, launch);
    g_free(profile.shares);
}
