/* Measures how long other work kept a launch's CPUs busy: other processes, and on a virtual machine
 * the host. Linux says how long each CPU was idle; what is neither idle nor ours is theirs. */
#include "jobs/launch/stage.h"
#include "jobs/system/spawn.h"

#include <math.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* What starting and reaping a program costs on its own CPU, outside its own accounts. */
static const double START_SECONDS = 1e-3;

/* Seconds, each since some start, or between two such readings. */
struct cpu_times {
    double idle, stolen;
};

struct load {
    double wall, own; /* own is the CPU time of this process */
    GArray *cpus;     /* struct cpu_times, by number */
};

/* Adds the present reading times `sign`. */
static void add_reading(struct load *load, double sign) {
    enum { IDLE = 3, IO_WAIT = 4, STOLEN = 7, FIELDS };
    struct timespec own;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &own);
    load->own += sign * ((double)own.tv_sec + 1e-9 * (double)own.tv_nsec);
    load->wall += sign * spawn_clock();
    FILE *file = fopen("/proc/stat", "re");
    const double tick = sign / (double)sysconf(_SC_CLK_TCK);
    for (char line[256]; file && fgets(line, sizeof line, file) && g_str_has_prefix(line, "cpu");) {
        char *at = line + strlen("cpu");
        if (!g_ascii_isdigit(*at))
            continue;
        const guint cpu = (guint)g_ascii_strtoull(at, &at, 10);
        double ticks[FIELDS];
        for (size_t i = 0; i < FIELDS; i++)
            ticks[i] = (double)g_ascii_strtoull(at, &at, 10);
        if (ticks[IDLE] == 0) /* a sandbox that keeps no accounts */
            break;
        g_array_set_size(load->cpus, MAX(load->cpus->len, cpu + 1));
        g_array_index(load->cpus, struct cpu_times, cpu).idle +=
            tick * (ticks[IDLE] + ticks[IO_WAIT]);
        g_array_index(load->cpus, struct cpu_times, cpu).stolen += tick * ticks[STOLEN];
    }
    if (file)
        fclose(file);
}

/* What srun starts is not our child, and other nodes are out of sight. */
static bool is_in_sight(const struct attempt *attempt) {
    const char *launcher = record_get(attempt->launch->trace, "launcher");
    return !attempt->is_profile && record_count(attempt->point->values, "nodes") <= 1 &&
           (!attempt->allocation->job || attempt->allocation->is_on_node) &&
           !(launcher && strstr(launcher, "srun"));
}

static bool start_watch(struct attempt *attempt, G_GNUC_UNUSED GError **error) {
    if (!is_in_sight(attempt))
        return true;
    attempt->load = g_new0(struct load, 1);
    attempt->load->cpus = g_array_new(false, true, sizeof(struct cpu_times));
    add_reading(attempt->load, -1);
    return true;
}

static bool stop_watch(struct attempt *attempt, G_GNUC_UNUSED GError **error) {
    if (attempt->load)
        add_reading(attempt->load, 1);
    return true;
}

/* From a placement such as "node7: 0-3,8-14:2,{16-19}*2". With none, any CPU may have served. */
static bool *cpus_in_use(const char *placement, guint count) {
    bool *is_used = g_new0(bool, count);
    const char *layout = placement ? strstr(placement, ": ") : NULL;
    g_auto(GStrv) runs = g_strsplit(layout ? layout + 2 : "0-65535", ",", -1);
    for (char **run = runs; *run; run++) {
        char *at = *run + (**run == '{');
        const guint64 first = g_ascii_strtoull(at, &at, 10);
        const guint64 last = *at == '-' ? g_ascii_strtoull(at + 1, &at, 10) : first;
        const guint64 stride = *at == ':' ? g_ascii_strtoull(at + 1, NULL, 10) : 1;
        for (guint64 cpu = first; cpu <= last && cpu < count; cpu += MAX(stride, 1))
            is_used[cpu] = true;
    }
    return is_used;
}

/* The counters move in hundredths of a second, so the result may be below 0. It is kept that way,
 * for the errors to cancel over a point's launches. */
static bool note_other_work(struct attempt *attempt, G_GNUC_UNUSED GError **error) {
    const struct load *load = attempt->load;
    const char *placement = record_get(attempt->launch->notes, "placement");
    if (!load || !load->cpus->len || (placement && g_str_has_suffix(placement, "(simulated)")))
        return true;
    g_autofree bool *is_used = cpus_in_use(placement, load->cpus->len);
    double cpus = 0, idle = 0, stolen = 0;
    for (guint cpu = 0; cpu < load->cpus->len; cpu++) {
        if (!is_used[cpu])
            continue;
        cpus++;
        idle += g_array_index(load->cpus, struct cpu_times, cpu).idle;
        stolen += g_array_index(load->cpus, struct cpu_times, cpu).stolen;
    }
    if (cpus == 0)
        return true;

    /* An unbound program leaves CPUs to spare, and what runs on those takes nothing from it. */
    const double needed = fmin(cpus, (double)record_count(attempt->point->values, "cores"));
    double other =
        needed * load->wall - idle - attempt->process->cpu_seconds - load->own - START_SECONDS;
    if (stolen > 1e-6) /* some kernels charge that to the program */
        other = fmax(other, stolen * needed / cpus);
    record_set_real(attempt->launch->trace, LAUNCH_OTHER_WORK, round(other * 1e4) / 1e4);
    return true;
}

static void end_watch(const struct attempt *attempt) {
    if (attempt->load)
        g_array_unref(attempt->load->cpus);
    g_free(attempt->load);
}

const struct stage idle_stage = {.before = start_watch, .tidy = end_watch};
const struct stage neighbours_stage = {.before = stop_watch, .after = note_other_work};
