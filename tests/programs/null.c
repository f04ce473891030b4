/* A driver whose kernel does nothing, or sleeps, or goes wrong on request: it tests the harness. */
#include "drivers/harness/shoal.h"

#include <glib.h>
#include <mpi.h>
#include <omp.h>
#include <pthread.h>
#include <sched.h>

struct shoal_trial {
    uint32_t threads;
    int rank, ranks;
    gulong microseconds;
    bool uses_pthreads, moves, overstaffs, polls;
    _Atomic bool is_done; /* this rank's last thread, in this repetition */
    uint64_t runs;
    int *cpus; /* where each thread last found itself, without asking the harness */
};

static const struct shoal_key keys[] = {
    {.name = "size", .fallback = "1", .min = 1, .unit = "bytes", .help = "memory to claim"},
    {.name = "sleep",
     .type = SHOAL_DURATION,
     .fallback = "0",
     .help = "how long the last worker computes; the others wait"},
    {.name = "poll",
     .type = SHOAL_FLAG,
     .help = "threads wait in a loop of their own, which OpenMP does not see"},
    {.name = "fault",
     .type = SHOAL_CHOICE,
     .fallback = "none",
     .choices = "none|resolve|supported|create|reset|finish|inspect|checksum|move|overstaff",
     .help = "what goes wrong, on the last rank"},
    {0},
};

static const struct shoal_metric metrics[] = {
    {.name = "runs", .help = "repetitions of any kind so far"},
    {.name = "last_cpu", .help = "where the last thread of rank 0 ran"},
    {.name = "has_mpi", .help = "whether MPI was started"},
    {0},
};

static bool variant_at(size_t index, struct shoal_variant *info) {
    static const struct shoal_variant variants[] = {
        {"serial", "one thread", SHOAL_SERIAL},
        {"openmp", "OpenMP threads", SHOAL_THREADS},
        {"pthreads", "new threads in each repetition", SHOAL_THREADS},
        {"mpi", "ranks", SHOAL_RANKS},
        {"hybrid", "ranks of OpenMP threads", SHOAL_HYBRID},
    };
    if (index >= G_N_ELEMENTS(variants))
        return false;
    *info = variants[index];
    return true;
}

static bool passes(struct shoal_point *point, const char *step) {
    return !shoal_is(point, "fault", step) || shoal_fail(point, "planted fault in %s", step);
}

static bool passes_here(const struct shoal_trial *trial, struct shoal_point *point,
                        const char *step) {
    return trial->rank != trial->ranks - 1 || passes(point, step);
}

static bool resolve(struct shoal_point *point, uint64_t scale, double *memory) {
    shoal_set_count(point, "size", shoal_count(point, "size") * scale);
    *memory = shoal_real(point, "size");
    return passes(point, "resolve");
}

static bool supported(struct shoal_point *point) {
    return passes(point, "supported");
}

static struct shoal_trial *create(struct shoal_point *point) {
    struct shoal_trial trial = {
        .threads = (uint32_t)shoal_count(point, "threads"),
        .rank = (int)shoal_rank(point),
        .ranks = (int)shoal_count(point, "ranks"),
        .microseconds = (gulong)(shoal_real(point, "sleep") * 1e6),
        .uses_pthreads = shoal_is(point, "variant", "pthreads"),
        .polls = shoal_is(point, "poll", "yes"),
        .moves = shoal_is(point, "fault", "move"),
        .overstaffs = shoal_is(point, "fault", "overstaff"),
    };
    if (!passes_here(&trial, point, "create"))
        return NULL;
    trial.cpus = g_new0(int, trial.threads);
    return g_memdup2(&trial, sizeof trial);
}

static void destroy(struct shoal_trial *trial) {
    g_free(trial->cpus);
    g_free(trial);
}

static bool reset(struct shoal_trial *trial, struct shoal_point *point) {
    return passes_here(trial, point, "reset");
}

struct job {
    struct shoal_trial *trial;
    struct shoal_probe *probe;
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
    struct shoal_trial *trial = job->trial;
    const bool is_last = trial->rank == trial->ranks - 1 && job->thread == trial->threads - 1;
    shoal_thread_begins(job->probe, job->thread);
    if (is_last && trial->moves && trial->runs > 0)
        move_to(trial->cpus[0]);
    if (is_last && trial->overstaffs)
        shoal_thread_begins(job->probe, trial->threads);
    if (is_last && trial->microseconds > 0)
        g_usleep(trial->microseconds);
    shoal_thread_enters(job->probe, job->thread, SHOAL_WAIT);
    if (job->thread == trial->threads - 1)
        trial->is_done = true;
    while (trial->polls && !trial->is_done)
        g_usleep(G_TIME_SPAN_MILLISECOND);
    trial->cpus[job->thread] = sched_getcpu();
    shoal_thread_ends(job->probe, job->thread);
    return NULL;
}

static void run_pthreads(struct shoal_trial *trial, struct shoal_probe *probe) {
    g_autofree struct job *jobs = g_new(struct job, trial->threads);
    for (uint32_t thread = 0; thread < trial->threads; thread++) {
        jobs[thread] = (struct job){.trial = trial, .probe = probe, .thread = thread};
        g_assert_true(pthread_create(&jobs[thread].id, NULL, work, &jobs[thread]) == 0);
    }
    for (uint32_t thread = 0; thread < trial->threads; thread++)
        pthread_join(jobs[thread].id, NULL);
}

static void run(struct shoal_trial *trial, struct shoal_probe *probe) {
    if (trial->uses_pthreads) {
        run_pthreads(trial, probe);
    } else if (trial->threads == 1) {
        work(&(struct job){.trial = trial, .probe = probe});
    } else {
#pragma omp parallel
        work(&(struct job){
            .trial = trial, .probe = probe, .thread = (uint32_t)omp_get_thread_num()});
    }
    trial->is_done = false;
    trial->runs++;
}

static bool finish(struct shoal_trial *trial, struct shoal_point *point) {
    shoal_set_count(point, "work", 7);
    shoal_set_count(point, "checksum", shoal_is(point, "fault", "checksum") ? trial->runs : 0xabc);
    shoal_set_real(point, "working_set", shoal_real(point, "size"));
    shoal_set_real(point, "bytes", 2 * shoal_real(point, "size"));
    shoal_set_count(point, "runs", trial->runs);
    shoal_set_count(point, "last_cpu", (uint64_t)trial->cpus[trial->threads - 1]);
    int has_mpi = 0;
    MPI_Initialized(&has_mpi);
    shoal_set_count(point, "has_mpi", has_mpi != 0);
    return passes_here(trial, point, "finish");
}

static bool observe(struct shoal_trial *trial, struct shoal_point *point) {
    return passes_here(trial, point, "inspect");
}

int main(int argc, char **argv) {
    static const struct shoal_workload workload = {
        .name = "null",
        .summary = "nothing at all",
        .work_unit = "nothings",
        .keys = keys,
        .metrics = metrics,
        .default_variant = "serial",
        .variant_at = variant_at,
        .resolve = resolve,
        .supported = supported,
        .create = create,
        .destroy = destroy,
        .reset = reset,
        .run = run,
        .finish = finish,
        .observe = observe,
    };
    return shoal_main(&workload, argc, argv);
}
