/* A driver whose kernel does nothing, or sleeps, or goes wrong on request: it tests the harness. */
#include "drivers/harness/harness.h"

#include <mpi.h>
#include <omp.h>
#include <pthread.h>
#include <sched.h>

struct trial {
    const struct record *values;
    uint32_t threads;
    int rank, ranks;
    gulong microseconds;
    bool uses_pthreads, moves, overstaffs;
    uint64_t runs;
    int *cpus; /* where each thread last found itself, without asking the harness */
};

static const struct option_spec options[] = {
    {.name = "size", .fallback = "1", .min = 1, .unit = "bytes", .help = "memory to claim"},
    {.name = "sleep",
     .type = OPTION_DURATION,
     .fallback = "0",
     .help = "how long the last worker computes; the others wait"},
    {.name = "fault",
     .type = OPTION_CHOICE,
     .fallback = "none",
     .choices = "none|resolve|supported|create|reset|finish|inspect|checksum|move|overstaff",
     .help = "what goes wrong, on the last rank"},
    {.name = "runs", .role = ROLE_METRIC, .help = "repetitions of any kind so far"},
    {.name = "last_cpu", .role = ROLE_METRIC, .help = "where the last thread of rank 0 ran"},
    {.name = "has_mpi", .role = ROLE_METRIC, .help = "whether MPI was started"},
    {0},
};

static bool variant_at(size_t index, struct variant_info *info) {
    static const struct variant_info variants[] = {
        {"serial", "one thread", PARALLEL_SERIAL},
        {"openmp", "OpenMP threads", PARALLEL_THREADS},
        {"pthreads", "new threads in each repetition", PARALLEL_THREADS},
        {"mpi", "ranks", PARALLEL_RANKS},
        {"hybrid", "ranks of OpenMP threads", PARALLEL_HYBRID},
    };
    if (index >= G_N_ELEMENTS(variants))
        return false;
    *info = variants[index];
    return true;
}

static bool passes(const struct record *values, const char *step, GError **error) {
    return !record_is(values, "fault", step) || failure(error, "planted fault in %s", step);
}

static bool passes_here(const struct trial *trial, const char *step, GError **error) {
    return trial->rank != trial->ranks - 1 || passes(trial->values, step, error);
}

static bool resolve(struct record *values, uint64_t scale, double *memory, GError **error) {
    record_set_count(values, "size", record_count(values, "size") * scale);
    *memory = record_real(values, "size");
    return passes(values, "resolve", error);
}

static bool supported(const struct record *values, GError **error) {
    return passes(values, "supported", error);
}

static struct trial *create(const struct record *values, GError **error) {
    struct trial trial = {
        .values = values,
        .threads = (uint32_t)record_count(values, "threads"),
        .ranks = (int)record_count(values, "ranks"),
        .microseconds = (gulong)(record_real(values, "sleep") * 1e6),
        .uses_pthreads = record_is(values, "variant", "pthreads"),
        .moves = record_is(values, "fault", "move"),
        .overstaffs = record_is(values, "fault", "overstaff"),
    };
    if (trial.ranks > 1)
        MPI_Comm_rank(MPI_COMM_WORLD, &trial.rank);
    if (!passes_here(&trial, "create", error))
        return NULL;
    trial.cpus = g_new0(int, trial.threads);
    return g_memdup2(&trial, sizeof trial);
}

static void destroy(struct trial *trial) {
    g_free(trial->cpus);
    g_free(trial);
}

static bool reset(struct trial *trial, GError **error) {
    return passes_here(trial, "reset", error);
}

struct job {
    struct trial *trial;
    struct probe *probe;
    uint32_t thread;
    pthread_t id;
};

static void move_to(int cpu) {
    cpu_set_t set;
    CPU_ZERO(&set);
    CPU_SET((size_t)cpu, &set);
    sched_setaffinity(0, sizeof set, &set);
}

static void *work(void *argument) {
    const struct job *job = argument;
    struct trial *trial = job->trial;
    const bool is_last = trial->rank == trial->ranks - 1 && job->thread == trial->threads - 1;
    probe_thread_begins(job->probe, job->thread);
    if (is_last && trial->moves && trial->runs > 0)
        move_to(trial->cpus[0]);
    if (is_last && trial->overstaffs)
        probe_thread_begins(job->probe, trial->threads);
    if (is_last && trial->microseconds > 0)
        g_usleep(trial->microseconds);
    probe_phase(job->probe, job->thread, PHASE_WAIT);
    trial->cpus[job->thread] = sched_getcpu();
    probe_thread_ends(job->probe, job->thread);
    return NULL;
}

static void run_pthreads(struct trial *trial, struct probe *probe) {
    g_autofree struct job *jobs = g_new(struct job, trial->threads);
    for (uint32_t thread = 0; thread < trial->threads; thread++) {
        jobs[thread] = (struct job){.trial = trial, .probe = probe, .thread = thread};
        g_assert_true(pthread_create(&jobs[thread].id, NULL, work, &jobs[thread]) == 0);
    }
    for (uint32_t thread = 0; thread < trial->threads; thread++)
        pthread_join(jobs[thread].id, NULL);
}

static void run(struct trial *trial, struct probe *probe) {
    if (trial->uses_pthreads) {
        run_pthreads(trial, probe);
    } else if (trial->threads == 1) {
        work(&(struct job){.trial = trial, .probe = probe});
    } else {
#pragma omp parallel
        work(&(struct job){
            .trial = trial, .probe = probe, .thread = (uint32_t)omp_get_thread_num()});
    }
    trial->runs++;
}

static bool finish(struct trial *trial, struct outcome *outcome, GError **error) {
    outcome->work = 7;
    outcome->has_checksum = true;
    outcome->checksum = record_is(trial->values, "fault", "checksum") ? trial->runs : 0xabc;
    outcome->working_set = record_real(trial->values, "size");
    outcome->bytes = 2 * outcome->working_set;
    record_set_count(outcome->metrics, "runs", trial->runs);
    record_set_count(outcome->metrics, "last_cpu", (uint64_t)trial->cpus[trial->threads - 1]);
    int has_mpi = 0;
    MPI_Initialized(&has_mpi);
    record_set_count(outcome->metrics, "has_mpi", has_mpi != 0);
    return passes_here(trial, "finish", error);
}

static bool inspect(struct trial *trial, struct probe *probe, GError **error) {
    run(trial, probe);
    return passes_here(trial, "inspect", error);
}

int main(int argc, char **argv) {
    static const struct workload workload = {
        .name = "null",
        .summary = "nothing at all",
        .work_unit = "nothings",
        .options = options,
        .default_variant = "serial",
        .variant_at = variant_at,
        .resolve = resolve,
        .supported = supported,
        .create = create,
        .destroy = destroy,
        .reset = reset,
        .run = run,
        .finish = finish,
        .inspect = inspect,
    };
    return harness_main(&workload, argc, argv);
}
