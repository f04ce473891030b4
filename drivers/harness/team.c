/* The threads of one rank of a driver: their binding, and the probes that kernels call. */
#include "drivers/harness/team.h"

#include "common/error.h"
#include "drivers/rank/clock.h"

#include <dlfcn.h>
#include <math.h>
#include <omp.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

/* Two cache lines each, as CPUs fetch them in pairs. */
struct team_member {
    _Alignas(128) int64_t since;
    int64_t spent[PHASE_COUNT];
    enum phase phase;
    bool took_part;
};

struct team {
    struct shoal_probe probe; /* first, so that the probe's address is the team's */
    struct binding *binding;
    uint32_t threads;
    struct team_member *members;
    pthread_key_t bound_as; /* a thread's member, once it is bound to that one's CPU */
    atomic_bool has_extra_thread;
    void (*tell_profiler)(bool is_waiting); /* if it is preloaded */
};

/* A rank's readings: its threads that took part, the longest that one computed, and the nanoseconds
 * that all spent in each phase. */
#define WORKERS "workers"
#define SLOWEST "slowest"
static const char *const phase_names[] = {
    [PHASE_COMPUTE] = "compute_seconds",
    [PHASE_HALO] = "halo_seconds",
    [PHASE_WAIT] = "wait_seconds",
    [PHASE_REDUCE] = "reduce_seconds",
};

hwloc_bitmap_t team_openmp_cpus(void) {
    if (omp_get_proc_bind() == omp_proc_bind_false || omp_get_num_places() == 0)
        return NULL;
    hwloc_bitmap_t cpus = hwloc_bitmap_alloc();
    for (int place = 0; place < omp_get_num_places(); place++) {
        const int count = omp_get_place_num_procs(place);
        g_autofree int *ids = g_new(int, (size_t)count);
        omp_get_place_proc_ids(place, ids);
        for (int i = 0; i < count; i++)
            hwloc_bitmap_set(cpus, (unsigned)ids[i]);
    }
    return cpus;
}

bool team_start_openmp(uint32_t threads, GError **error) {
    uint32_t started = 0;
    omp_set_dynamic(false);
    omp_set_num_threads((int)threads);
#pragma omp parallel reduction(+ : started)
    started++;
    return started == threads ||
           failure(error,
                   "OpenMP gave %u of the %u threads asked for; is OMP_THREAD_LIMIT or "
                   "OMP_MAX_ACTIVE_LEVELS set?",
                   started, threads);
}

static struct team_member *find_member(struct team *team, uint32_t thread) {
    if (thread < team->threads)
        return &team->members[thread];
    team->has_extra_thread = true;
    return NULL;
}

static void change_phase(struct probe *probe, uint32_t thread, enum phase phase) {
    struct team_member *member = find_member((struct team *)probe, thread);
    if (!member || !member->took_part)
        return;
    const int64_t now = clock_nanoseconds();
    member->spent[member->phase] += now - member->since;
    member->since = now;
    member->phase = phase;
}

/* The profiler cannot tell a thread that spins from one that works. */
static void pass_on_phase(struct probe *probe, G_GNUC_UNUSED uint32_t thread, enum phase phase) {
    ((struct team *)probe)->tell_profiler(phase == PHASE_WAIT);
}

static void thread_begins(struct probe *probe, uint32_t thread) {
    struct team *team = (struct team *)probe;
    struct team_member *member = find_member(team, thread);
    if (!member)
        return;
    if (pthread_getspecific(team->bound_as) != member) {
        binding_bind_thread(team->binding, thread);
        pthread_setspecific(team->bound_as, member);
    }
    if (probe->phase == change_phase) {
        member->took_part = true;
        member->phase = PHASE_COMPUTE;
        member->since = clock_nanoseconds();
    }
}

static void thread_ends(struct probe *probe, uint32_t thread) {
    struct team *team = (struct team *)probe;
    probe_phase(probe, thread, PHASE_OUTPUT);
    if (find_member(team, thread))
        binding_watch_thread(team->binding, thread);
}

/* A new pthread would inherit its creator's one CPU, and queue behind it until it can move. */
static void start_new_threads_on(hwloc_const_bitmap_t cpus) {
    g_autofree struct cpu_mask *mask = cpus_to_mask(cpus);
    pthread_attr_t attributes;
    if (pthread_getattr_default_np(&attributes) != 0)
        return;
    if (pthread_attr_setaffinity_np(&attributes, mask->size, mask->set) == 0)
        pthread_setattr_default_np(&attributes);
    pthread_attr_destroy(&attributes);
}

struct team *team_create(struct binding *binding, uint32_t threads, GError **error) {
    g_autoptr(Team) team = g_new0(struct team, 1);
    team->probe.kernel = (struct probe){.thread_begins = thread_begins, .thread_ends = thread_ends};
    team->binding = binding;
    team->threads = threads;
    team->tell_profiler = dlsym(RTLD_DEFAULT, "shoal_profile_wait");
    pthread_key_create(&team->bound_as, NULL);
    team->members =
        aligned_alloc(_Alignof(struct team_member), threads * sizeof(struct team_member));
    if (!team->members) {
        failure(error, "no memory for %u threads", threads);
        return NULL;
    }
    memset(team->members, 0, threads * sizeof(struct team_member));

    if (!team_start_openmp(threads, error))
        return NULL;
#pragma omp parallel
    thread_begins(&team->probe.kernel, (uint32_t)omp_get_thread_num());
    if (threads > 1 && !binding_is_simulated(binding)) {
        g_autoptr(CpuSet) cpus = binding_cpus(binding);
        start_new_threads_on(cpus);
    }
    return g_steal_pointer(&team);
}

void team_destroy(struct team *team) {
    if (!team)
        return;
    pthread_key_delete(team->bound_as);
    free(team->members);
    g_free(team);
}

void team_dismiss(void) {
#if defined __clang__ || __GNUC__ >= 9
    omp_pause_resource_all(omp_pause_soft);
#endif
}

struct shoal_probe *team_probe(struct team *team, bool with_phases) {
    team->probe.kernel.phase = with_phases           ? change_phase
                               : team->tell_profiler ? pass_on_phase
                                                     : NULL;
    return &team->probe;
}

bool team_check(const struct team *team, GError **error) {
    return !team->has_extra_thread ||
           failure(error, "the kernel ran more threads than the %u asked for", team->threads);
}

void team_report_phases(const struct team *team, struct record *readings) {
    int64_t spent[PHASE_COUNT] = {0};
    int64_t slowest = 0;
    uint64_t workers = 0;
    for (uint32_t thread = 0; thread < team->threads; thread++) {
        const struct team_member *member = &team->members[thread];
        workers += member->took_part;
        slowest = MAX(slowest, member->spent[PHASE_COMPUTE]);
        for (size_t phase = 0; phase < PHASE_COUNT; phase++)
            spent[phase] += member->spent[phase];
    }
    record_set_count(readings, WORKERS, workers);
    record_set_count(readings, SLOWEST, (uint64_t)slowest);
    for (size_t phase = 0; phase < G_N_ELEMENTS(phase_names); phase++)
        record_set_count(readings, phase_names[phase], (uint64_t)spent[phase]);
}

void team_sum_up_phases(const GPtrArray *node, struct sums *sums) {
    sums_add(sums, WORKERS, rank_reports_sum(node, WORKERS));
    sums_raise(sums, SLOWEST, rank_reports_maximum(node, SLOWEST));
    for (size_t phase = 0; phase < G_N_ELEMENTS(phase_names); phase++)
        sums_add(sums, phase_names[phase], rank_reports_sum(node, phase_names[phase]));
}

void team_conclude_phases(const struct sums *sums, struct record *columns) {
    const double workers = sums_number(sums, WORKERS);
    if (!(workers > 0))
        return;
    for (size_t phase = 0; phase < G_N_ELEMENTS(phase_names); phase++)
        record_set_real(columns, phase_names[phase],
                        clock_seconds((int64_t)(sums_number(sums, phase_names[phase]) / workers)));
    const double slowest = sums_number(sums, SLOWEST);
    const double mean = sums_number(sums, phase_names[PHASE_COMPUTE]) / workers;
    if (mean > 0)
        record_set_real(columns, "imbalance", round((slowest / mean - 1) * 1e4) / 1e4);
}

/* ---- The probe's calls in shoal.h ---- */

static struct probe *inside(struct shoal_probe *probe) {
    return probe ? &probe->kernel : NULL;
}

void shoal_thread_begins(struct shoal_probe *probe, uint32_t thread) {
    probe_thread_begins(inside(probe), thread);
}

void shoal_thread_enters(struct shoal_probe *probe, uint32_t thread, enum shoal_phase phase) {
    static const enum phase phases[] = {[SHOAL_COMPUTE] = PHASE_COMPUTE,
                                        [SHOAL_HALO] = PHASE_HALO,
                                        [SHOAL_WAIT] = PHASE_WAIT,
                                        [SHOAL_REDUCE] = PHASE_REDUCE};
    const bool is_known = (size_t)phase < sizeof phases / sizeof *phases;
    probe_phase(inside(probe), thread, is_known ? phases[phase] : PHASE_OUTPUT);
}

void shoal_thread_ends(struct shoal_probe *probe, uint32_t thread) {
    probe_thread_ends(inside(probe), thread);
}
