/* The energy that a launch's nodes use, from the counters of Cray's nodes, of RAPL and of NVML. */
#include "common/error.h"
#include "common/files.h"
#include "common/model/metric.h"
#include "common/nvml.h"
#include "drivers/rank/clock.h"
#include "drivers/rank/instruments.h"

#include <math.h>
#include <pthread.h>
#include <signal.h>

#define CRAY_FILE "/sys/cray/pm_counters/energy"
#define RAPL_FOLDER "/sys/class/powercap"

/* Further readings of a rank. Those of the metrics have their names, and so has the reason why
 * there are none. */
#define SOURCE "energy_source"
#define SPAN "energy_span"

enum part { PART_NODE, PART_PACKAGE, PART_DRAM, PART_GPU, PARTS };

/* Cray's and NVIDIA's counters move ten times a second, and RAPL's a thousand times. */
static const struct {
    const char *name;
    double unit;     /* joules */
    double shortest; /* seconds that it can measure */
} parts[PARTS] = {
    [PART_NODE] = {"Cray pm_counters (the whole node)", 1, 1},
    [PART_PACKAGE] = {"RAPL (CPU packages)", 1e-6, 0.1},
    [PART_DRAM] = {"RAPL (DRAM)", 1e-6, 0.1},
    [PART_GPU] = {"NVML (GPUs)", 1e-3, 1},
};

struct energy_counter {
    enum part part;
    const char *path; /* interned; NULL for a GPU */
    void *nvml_handle;
    double range;      /* where it wraps to 0; 0 if it does not */
    double last, used; /* in its own unit, as is the range */
};

struct meter {
    GArray *counters;
    GError *trouble;
    double shortest;

    /* Nanoseconds. The counters see a longer span than the measured code takes, since reading them
     * takes time, and since they run on between short repetitions. */
    int64_t counted, last_read;
    int64_t measured, started;
    uint64_t periods;

    GThread *poller;
    GMutex lock; /* over the counters, their span and the two flags */
    GCond closing;
    bool is_running, is_closing;
};

/* ---- Finding and reading the counters ---- */

/* The number that a file starts with, or NaN. */
static double read_number(const char *path) {
    g_autofree char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) && g_ascii_isdigit(*text)
               ? g_ascii_strtod(text, NULL)
               : NAN;
}

static double read_counter(const struct energy_counter *counter) {
    return counter->path ? read_number(counter->path) : nvml_millijoules(counter->nvml_handle);
}

static bool cannot_read(const struct energy_counter *counter, GError **error) {
    return failure(
        error, "cannot read %s%s", counter->path ? counter->path : "the energy of a GPU from NVML",
        counter->range > 0 ? "; since Linux 5.10 only root may, unless root allows it" : "");
}

/* Takes the counters if all can be read. */
static bool add_counters(GArray *counters, const GArray *found, GError **error) {
    for (guint i = 0; i < found->len; i++)
        if (isnan(read_counter(&g_array_index(found, struct energy_counter, i))))
            return cannot_read(&g_array_index(found, struct energy_counter, i), error);
    g_array_append_vals(counters, found->data, found->len);
    return true;
}

static GArray *counters_create(void) {
    return g_array_new(false, false, sizeof(struct energy_counter));
}

/* The zones `core` and `uncore` are parts of a package, `psys` holds the packages, and those of
 * intel-rapl-mmio are the packages once more. */
static GArray *find_rapl(void) {
    GArray *found = counters_create();
    g_autoptr(GPtrArray) zones = files_list(RAPL_FOLDER, "", NULL);
    for (guint i = 0; zones && i < zones->len; i++) {
        const char *zone = zones->pdata[i];
        g_autofree char *name = g_build_filename(zone, "name", NULL);
        g_autofree char *path = g_build_filename(zone, "energy_uj", NULL);
        g_autofree char *range = g_build_filename(zone, "max_energy_range_uj", NULL);
        const struct energy_counter counter = {
            .part = files_start_with(name, "^dram") ? PART_DRAM : PART_PACKAGE,
            .path = g_intern_string(path),
            .range = fmax(read_number(range), 0)};
        if (g_str_has_prefix(zone, RAPL_FOLDER "/intel-rapl:") &&
            files_start_with(name, "^(package|dram)"))
            g_array_append_val(found, counter);
    }
    return found;
}

/* The point's GPUs on this node; without `gpus`, all that the program can see. */
static GArray *find_gpus(const struct gpu_choice *choice) {
    g_autoptr(GArray) devices = choice ? NULL : nvml_devices();
    g_autoptr(GpuPool) visible = devices && devices->len > 0 ? gpu_pool_create() : NULL;
    const struct gpu_pool *pool = choice ? choice->pool : visible;
    GArray *found = counters_create();
    for (guint i = 0; pool && i < (choice ? choice->on_node : pool->gpus->len); i++) {
        const struct energy_counter counter = {
            .part = PART_GPU,
            .nvml_handle =
                i < pool->gpus->len ? g_array_index(pool->gpus, struct gpu, i).nvml_handle : NULL};
        g_array_append_val(found, counter);
    }
    return found;
}

/* Cray's counter holds all the parts. Elsewhere the part that does the work must be there: the GPUs
 * if the point has any, and else the CPUs. The other is added if it can be read. */
static bool find_counters(const struct rank *rank, GArray *counters, GError **error) {
    if (files_exist(CRAY_FILE)) {
        g_autoptr(GArray) node = g_array_append_vals(
            counters_create(), &(struct energy_counter){PART_NODE, .path = CRAY_FILE}, 1);
        return add_counters(counters, node, error);
    }
    g_autoptr(GArray) cpus = find_rapl(), gpus = find_gpus(rank->gpus);
    if (!add_counters(counters, cpus, rank->gpus ? NULL : error) && !rank->gpus)
        return false;
    if (!add_counters(counters, gpus, rank->gpus ? error : NULL) && rank->gpus)
        return false;
    return counters->len > 0 ||
           failure(error, "the machine has no counter of Cray's, of RAPL or of NVML");
}

/* Reads a counter, and adds what was used since the last time if the meter is running. */
static bool advance(const struct meter *meter, struct energy_counter *counter, GError **error) {
    const double now = read_counter(counter);
    if (isnan(now))
        return cannot_read(counter, error);
    const double step = now - counter->last + (now < counter->last ? counter->range : 0);
    if (meter->is_running && step < 0)
        return failure(error, "the counter of %s was reset", parts[counter->part].name);
    counter->used += meter->is_running ? step : 0;
    counter->last = now;
    return true;
}

static void advance_all(struct meter *meter, GError **error) {
    const int64_t now = clock_nanoseconds();
    meter->counted += meter->is_running ? now - meter->last_read : 0;
    meter->last_read = now;
    for (guint i = 0; i < meter->counters->len && !meter->trouble; i++)
        advance(meter, &g_array_index(meter->counters, struct energy_counter, i), error);
}

static void switch_meter(struct meter *meter, bool is_running) {
    g_mutex_lock(&meter->lock);
    advance_all(meter, &meter->trouble);
    meter->is_running = is_running;
    g_mutex_unlock(&meter->lock);
}

/* ---- Reading so often that no counter wraps twice unseen ---- */

static gpointer poll_counters(gpointer state) {
    const double most_watts = 2000;
    struct meter *meter = state;
    double seconds = 1;
    g_mutex_lock(&meter->lock);
    for (guint i = 0; i < meter->counters->len; i++) {
        const struct energy_counter *counter =
            &g_array_index(meter->counters, struct energy_counter, i);
        if (counter->range > 0)
            seconds = fmin(seconds, counter->range * parts[counter->part].unit / most_watts);
    }
    const gint64 pause = (gint64)(fmax(seconds, 0.01) * G_USEC_PER_SEC);
    while (!meter->is_closing)
        if (!g_cond_wait_until(&meter->closing, &meter->lock, g_get_monotonic_time() + pause) &&
            meter->is_running)
            advance_all(meter, NULL);
    g_mutex_unlock(&meter->lock);
    return NULL;
}

/* Signals are for the thread that waits for the program. */
static GThread *start_poller(struct meter *meter) {
    sigset_t all, mask;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &mask);
    GThread *poller = g_thread_new("energy", poll_counters, meter);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    return poller;
}

/* ---- The instrument ---- */

/* A driver's ranks start and stop together. The ranks of a user's program end when they like, so
 * each measures its node, and the one that ran longest counts. */
static bool is_wanted(const struct rank *rank) {
    return rank->keys->energy && (!rank->is_driver || rank_leads_node(rank));
}

static void open_meter(const struct rank *rank, void *state) {
    struct meter *meter = state;
    meter->counters = counters_create();
    if (!find_counters(rank, meter->counters, &meter->trouble))
        return;
    bool has[PARTS] = {0};
    for (guint i = 0; i < meter->counters->len; i++)
        has[g_array_index(meter->counters, struct energy_counter, i).part] = true;
    g_autoptr(GString) source = g_string_new(NULL);
    for (size_t part = 0; part < PARTS; part++) {
        if (!has[part])
            continue;
        g_string_append_printf(source, "%s%s", source->len > 0 ? " + " : "", parts[part].name);
        meter->shortest = fmax(meter->shortest, parts[part].shortest);
    }
    if (!has[PART_NODE] && !has[PART_PACKAGE])
        g_string_append(source, ", without the CPUs");
    record_set(rank->report->readings, SOURCE, source->str);
    record_set_real(rank->report->readings, SECONDS_WANTED, meter->shortest);
    if (has[PART_PACKAGE] || has[PART_DRAM])
        meter->poller = start_poller(meter);
}

static void start(G_GNUC_UNUSED const struct rank *rank, void *state) {
    struct meter *meter = state;
    switch_meter(meter, true);
    meter->started = clock_nanoseconds();
}

/* The counters cannot tell a short repetition from the pause after it, and each stop would add an
 * error of one step. So then they run on, and give the mean power of both. */
static void stop(const struct rank *rank, void *state) {
    struct meter *meter = state;
    const int64_t period = clock_nanoseconds() - meter->started;
    meter->measured += period;
    meter->periods++;
    switch_meter(meter, rank->is_driver && clock_seconds(period) < meter->shortest);
}

/* The mean of one period. Some CPUs have a counter for DRAM that always stands still. */
static bool report_energy(const struct rank *rank, const struct meter *meter, GError **error) {
    const double seconds = clock_seconds(meter->measured);
    if (seconds < meter->shortest)
        return failure(error, "the launch is too short for these counters, which need %g s%s",
                       meter->shortest, rank->is_driver ? " of repetitions; raise repeat" : "");
    double watts = 0;
    for (guint i = 0; i < meter->counters->len; i++) {
        const struct energy_counter *counter =
            &g_array_index(meter->counters, struct energy_counter, i);
        if (counter->used == 0 && (counter->part != PART_DRAM || meter->counters->len == 1))
            return failure(error, "the counter of %s did not move", parts[counter->part].name);
        watts += counter->used * parts[counter->part].unit / clock_seconds(meter->counted);
    }
    record_set_real(rank->report->readings, METRIC_POWER, watts);
    record_set_real(rank->report->readings, METRIC_ENERGY,
                    watts * seconds / (double)meter->periods);
    return true;
}

static void close_meter(const struct rank *rank, void *state) {
    struct meter *meter = state;
    if (meter->poller) {
        g_mutex_lock(&meter->lock);
        meter->is_closing = true;
        g_cond_signal(&meter->closing);
        g_mutex_unlock(&meter->lock);
        g_thread_join(meter->poller);
    }
    record_set_real(rank->report->readings, SPAN, clock_seconds(meter->measured));
    if (!meter->trouble)
        report_energy(rank, meter, &meter->trouble);
    if (meter->trouble)
        record_set(rank->report->readings, ENERGY_NOTE, meter->trouble->message);
    g_clear_error(&meter->trouble);
    g_array_unref(meter->counters);
}

/* The readings of the rank that measured a host for longest; NULL if none did. */
static const struct record *readings_of(const GPtrArray *host) {
    const double longest = rank_reports_maximum(host, SPAN);
    for (guint i = 0; i < host->len; i++)
        if (record_real(rank_report_at(host, i)->readings, SPAN) == longest)
            return rank_report_at(host, i)->readings;
    return NULL;
}

static void sum_up(const GPtrArray *node, const struct keys *keys, struct sums *sums) {
    if (!keys->energy)
        return;
    const struct record *readings = readings_of(node);
    const char *reason = readings ? record_get(readings, ENERGY_NOTE)
                                  : "the ranks of a node were ended before they could tell";
    sums_note(sums, ENERGY_NOTE, reason);
    if (reason)
        return;
    sums_list(sums, SOURCE, record_get(readings, SOURCE));
    sums_add(sums, METRIC_ENERGY, record_real(readings, METRIC_ENERGY));
    sums_add(sums, METRIC_POWER, record_real(readings, METRIC_POWER));
}

static bool conclude(const struct sums *sums, const struct keys *keys, struct record *columns,
                     G_GNUC_UNUSED GError **error) {
    if (!keys->energy)
        return true;
    g_autoptr(GPtrArray) sources = sums_items(sums, SOURCE);
    const char *reason = sums_text(sums, ENERGY_NOTE);
    if (reason || sources->len != 1) {
        g_autofree char *note =
            g_strconcat(ENERGY_NONE, reason ? reason : "the nodes have different counters", NULL);
        record_set(columns, ENERGY_NOTE, note);
        return true;
    }
    record_set_real(columns, METRIC_ENERGY, sums_number(sums, METRIC_ENERGY));
    record_set_real(columns, METRIC_POWER, sums_number(sums, METRIC_POWER));
    record_set(columns, ENERGY_NOTE, sources->pdata[0]);
    return true;
}

const struct instrument energy_instrument = {
    .is_wanted = is_wanted,
    .period = PERIOD_SAMPLE,
    .state_size = sizeof(struct meter),
    .open = open_meter,
    .start = start,
    .stop = stop,
    .close = close_meter,
    .sum_up = sum_up,
    .conclude = conclude,
};
