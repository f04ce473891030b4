/* Linux says how long each CPU was idle. What is neither idle nor ours is other work. */
#include "common/load.h"

#include <glib.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

double usage_cpu_seconds(const struct rusage *used) {
    const int64_t microseconds = (used->ru_utime.tv_sec + used->ru_stime.tv_sec) * G_USEC_PER_SEC +
                                 used->ru_utime.tv_usec + used->ru_stime.tv_usec;
    return (double)microseconds / G_USEC_PER_SEC;
}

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
    load->wall += sign * (double)g_get_monotonic_time() / G_USEC_PER_SEC;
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

struct load *load_start(void) {
    struct load *load = g_new0(struct load, 1);
    load->cpus = g_array_new(false, true, sizeof(struct cpu_times));
    add_reading(load, -1);
    return load;
}

void load_stop(struct load *load) {
    add_reading(load, 1);
}

void load_destroy(struct load *load) {
    if (load)
        g_array_unref(load->cpus);
    g_free(load);
}

static bool *cpus_in_use(const char *list, guint count) {
    bool *is_used = g_new0(bool, count);
    g_auto(GStrv) runs = g_strsplit(list ? list : "0-65535", ",", -1);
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

double load_other_work(const struct load *load, const char *list, double workers, double children) {
    g_autofree bool *is_used = cpus_in_use(list, load->cpus->len);
    double cpus = 0, idle = 0, stolen = 0;
    for (guint cpu = 0; cpu < load->cpus->len; cpu++) {
        if (!is_used[cpu])
            continue;
        cpus++;
        idle += g_array_index(load->cpus, struct cpu_times, cpu).idle;
        stolen += g_array_index(load->cpus, struct cpu_times, cpu).stolen;
    }
    if (cpus == 0)
        return NAN;

    /* An unbound program leaves CPUs to spare, and what runs on those takes nothing from it. */
    const double needed = fmin(cpus, workers);
    double other = needed * load->wall - idle - children - load->own;
    if (stolen > 1e-6) /* some kernels charge that to the program */
        other = fmax(other, stolen * needed / cpus);
    return round(other * 1e4) / 1e4;
}
