/* Hardware counters, by LIKWID. In a driver, each thread marks one repetition. A user's program has
 * no markers, so all that runs on its CPUs is counted. Trouble with counters never fails a launch.
 */
#include "common/error.h"
#include "common/number.h"
#include "drivers/rank/instruments.h"
#include "drivers/rank/likwid_output.h"

#include <dlfcn.h>
#include <errno.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define NOTE "counters_note"

/* ---- likwid-perfctr ---- */

/* It runs beside the measured program instead of around it. Were it the parent, it would split
 * arguments at spaces, and not start the program at all where counters are denied. It is given
 * `cat` to run, which shows us the environment that an instrumented program would get, and then
 * lives for as long as we keep its input open. */

enum { TIMEOUT_SECONDS = 60 };

enum perfctr_mode {
    PERFCTR_THROUGHOUT, /* counts all that runs on the CPUs, from start to finish */
    PERFCTR_MARKERS,    /* sets the variables with which this process can use the marker API */
};

struct perfctr {
    GPid pid;    /* leads a process group, since it leaves `cat` behind when it fails */
    int channel; /* its input and output */
    int errors;
    uint32_t cpus;
    GString *output;
};

static void perfctr_destroy(struct perfctr *perfctr) {
    if (perfctr->pid > 0) {
        kill(-perfctr->pid, SIGKILL);
        waitpid(perfctr->pid, NULL, 0);
    }
    close(perfctr->channel);
    close(perfctr->errors);
    g_string_free(perfctr->output, true);
    g_free(perfctr);
}

typedef struct perfctr Perfctr;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Perfctr, perfctr_destroy)

static bool has_exited(const struct perfctr *perfctr) {
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)perfctr->pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 ||
           info.si_pid != 0;
}

/* Reads until the output ends in `ending`, which is true, or until there will be no more. */
static bool read_until(struct perfctr *perfctr, const char *ending) {
    const gint64 deadline = g_get_monotonic_time() + TIMEOUT_SECONDS * G_TIME_SPAN_SECOND;
    GString *output = perfctr->output;
    while (g_get_monotonic_time() < deadline) {
        const bool exited = has_exited(perfctr);
        struct pollfd watch = {.fd = perfctr->channel, .events = POLLIN};
        if (poll(&watch, 1, exited ? 0 : 20) <= 0) {
            if (exited)
                return false;
            continue;
        }
        char block[4096];
        const ssize_t length = read(perfctr->channel, block, sizeof block);
        if (length <= 0)
            return false;
        g_string_append_len(output, block, length);
        if (ending && output->len >= strlen(ending) &&
            g_str_equal(output->str + output->len - strlen(ending), ending))
            return true;
    }
    return false;
}

static bool hear_echo(struct perfctr *perfctr) {
    static const char call[] = "\nshoal is listening\n";
    return send(perfctr->channel, call, strlen(call), MSG_NOSIGNAL) > 0 &&
           read_until(perfctr, call);
}

/* The start of its standard error. */
static char *read_errors(const struct perfctr *perfctr) {
    char errors[8192];
    const ssize_t length = pread(perfctr->errors, errors, sizeof errors, 0);
    return g_strndup(errors, (size_t)MAX(length, 0));
}

/* False if it has said nothing of the kind. */
static bool pass_on_complaint(const struct perfctr *perfctr, GError **error) {
    g_autofree char *errors = read_errors(perfctr);
    g_autofree char *complaint = likwid_read_complaint(errors);
    if (complaint) {
        g_clear_error(error);
        failure(error, "likwid-perfctr: %s", complaint);
    }
    return complaint != NULL;
}

static void set_up_child(gpointer mask) {
    setpgid(0, 0);
    cpus_confine(mask);
}

/* Inside a CPU set LIKWID numbers CPUs anew, so it gets a set of just these and is told "all". */
static bool spawn(struct perfctr *perfctr, const char *group, hwloc_const_bitmap_t cpus,
                  enum perfctr_mode mode, GError **error) {
    g_autofree char *all = g_strdup_printf("N:0-%u", perfctr->cpus - 1);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "likwid-perfctr", "-c", all, "-g", group, "-O", NULL);
    if (mode == PERFCTR_MARKERS)
        g_strv_builder_add(builder, "-m");
    g_strv_builder_add_many(builder, "cat", "/proc/self/environ", "-", NULL);
    g_auto(GStrv) command = g_strv_builder_end(builder);

    int ends[2];
    perfctr->errors = memfd_create("likwid-perfctr", MFD_CLOEXEC);
    if (perfctr->errors < 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return failure(error, "cannot start likwid-perfctr: %s", g_strerror(errno));
    perfctr->channel = ends[0];
    g_autofree struct cpu_mask *mask = cpus_to_mask(cpus);
    const bool started = g_spawn_async_with_fds(
        NULL, command, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, set_up_child, mask,
        &perfctr->pid, ends[1], ends[1], perfctr->errors, NULL);
    close(ends[1]);
    return started || failure(error, "cannot start likwid-perfctr; is LIKWID on the PATH?");
}

/* `cat` has printed its environment, with a NUL after each variable. */
static bool take_environment(const GString *output, enum perfctr_mode mode, GError **error) {
    for (const char *entry = output->str; entry < output->str + output->len;
         entry += strlen(entry) + 1) {
        const char *value = strchr(entry, '=');
        if (!value || !g_str_has_prefix(entry, "LIKWID_"))
            continue;
        g_autofree char *name = g_strndup(entry, (size_t)(value - entry));
        if (mode == PERFCTR_MARKERS)
            g_setenv(name, value + 1, true);
        else if (g_str_equal(name, "LIKWID_PERF_EXECPID"))
            return failure(error, "this LIKWID uses perf_event, and may count whole CPUs only if "
                                  "kernel.perf_event_paranoid is 0");
    }
    return true;
}

/* Returns once the counters are set up, or with the reason why there are none. */
static struct perfctr *perfctr_start(const char *group, hwloc_const_bitmap_t cpus,
                                     enum perfctr_mode mode, GError **error) {
    g_autoptr(Perfctr) perfctr = g_new(struct perfctr, 1);
    *perfctr = (struct perfctr){.channel = -1,
                                .errors = -1,
                                .cpus = (uint32_t)hwloc_bitmap_weight(cpus),
                                .output = g_string_new(NULL)};
    if (!spawn(perfctr, group, cpus, mode, error))
        return NULL;

    /* It starts `cat`, stops it, sets up the counters and lets it go on. An echo may slip out
     * before the stop, so a second, later one is the proof. */
    bool ready = hear_echo(perfctr);
    if (ready) {
        g_usleep(20 * G_TIME_SPAN_MILLISECOND);
        ready = hear_echo(perfctr);
    }
    if (!ready) {
        if (!pass_on_complaint(perfctr, error))
            failure(error, "likwid-perfctr did not start counting");
        return NULL;
    }
    if (!take_environment(perfctr->output, mode, error))
        return NULL;
    g_string_truncate(perfctr->output, 0);
    return g_steal_pointer(&perfctr);
}

/* Always destroys the perfctr. */
static bool perfctr_finish(struct perfctr *perfctr, struct record *readings, GError **error) {
    shutdown(perfctr->channel, SHUT_WR);
    read_until(perfctr, NULL);

    /* It goes on without such counters, and works out its metrics from the rest. */
    g_autofree char *errors = read_errors(perfctr);
    const bool fine =
        likwid_found_counters_in_use(errors)
            ? failure(error, "the counters are in use")
            : likwid_read_metrics(perfctr->output->str, perfctr->cpus, readings, error);
    if (!fine)
        pass_on_complaint(perfctr, error);
    perfctr_destroy(perfctr);
    return fine;
}

/* ---- The marker API ---- */

struct marker_api {
    void (*init)(void), (*thread_init)(void), (*close)(void);
    int (*register_region)(const char *), (*start_region)(const char *),
        (*stop_region)(const char *);
};

#ifdef SHOAL_HAVE_LIKWID
#include <likwid.h>

#define FIND(name) ((__typeof__(&(name)))dlsym(library, #name))

/* The library is opened only when counters are asked for: merely loading it takes longer than the
 * rest of a driver's start, and touches 14 MB. */
static bool open_api(struct marker_api *api, GError **error) {
    void *library = dlopen("liblikwid.so.5", RTLD_NOW);
    if (library)
        *api = (struct marker_api){
            .init = FIND(likwid_markerInit),
            .thread_init = FIND(likwid_markerThreadInit),
            .close = FIND(likwid_markerClose),
            .register_region = FIND(likwid_markerRegisterRegion),
            .start_region = FIND(likwid_markerStartRegion),
            .stop_region = FIND(likwid_markerStopRegion),
        };
    if (api->init && api->thread_init && api->close && api->register_region && api->start_region &&
        api->stop_region)
        return true;
    failure(error, "cannot load LIKWID 5's marker API: %s",
            library ? "a function is missing" : dlerror());
    return false;
}
#else
static bool open_api(G_GNUC_UNUSED struct marker_api *api, GError **error) {
    failure(error, "Shoal was built without LIKWID");
    return false;
}
#endif

/* ---- Counting on one rank ---- */

static const char region[] = "shoal";

struct counters {
    struct perfctr *perfctr; /* NULL if this rank does not count */
    struct marker_api api;
    bool has_markers;
};

static bool is_wanted(const struct rank *rank) {
    return rank->keys->counters;
}

static bool check_bound(const struct keys *keys, GError **error) {
    return keys->bind != BIND_NONE ||
           failure(error, "counters belong to CPUs, so they need bound workers, not bind=none");
}

/* LIKWID may follow only the threads that it sees being made. */
static bool count_threads(const struct rank *rank, struct counters *counters, GError **error) {
    if (!open_api(&counters->api, error) || !check_bound(rank->keys, error))
        return false;
    binding_bind_process(rank->binding);
    g_autoptr(CpuSet) cpus = binding_cpus(rank->binding);
    if ((uint64_t)hwloc_bitmap_weight(cpus) != rank->keys->threads)
        return failure(error, "counters need a CPU for each thread");
    counters->perfctr = perfctr_start(rank->keys->counters, cpus, PERFCTR_MARKERS, error);
    counters->has_markers = counters->perfctr;
    if (counters->has_markers)
        counters->api.init();
    return counters->perfctr;
}

/* One likwid-perfctr serves the whole node, as two would fight over a socket's counters. */
static bool count_node(const struct rank *rank, struct counters *counters, GError **error) {
    if (!rank_leads_node(rank))
        return true;
    if (!check_bound(rank->keys, error))
        return false;
    g_autoptr(GPtrArray) node = rank_node(rank);
    g_autoptr(CpuSet) cpus = placement_cpus(node);
    counters->perfctr = perfctr_start(rank->keys->counters, cpus, PERFCTR_THROUGHOUT, error);
    return counters->perfctr;
}

static void open_counters(const struct rank *rank, void *state) {
    g_autoptr(GError) error = NULL;
    if (!(rank->is_driver ? count_threads : count_node)(rank, state, &error))
        record_set(rank->report->readings, NOTE, error->message);
}

/* These two call into each of OpenMP's threads, and so reach each of the rank's CPUs. */
static void start_region(G_GNUC_UNUSED const struct rank *rank, void *state) {
    const struct counters *counters = state;
    if (!counters->has_markers)
        return;
#pragma omp parallel
    {
        /* Registering may start an access daemon, which no region should have to wait for. */
        counters->api.thread_init();
        counters->api.register_region(region);
#pragma omp barrier
        counters->api.start_region(region);
    }
}

static void stop_region(G_GNUC_UNUSED const struct rank *rank, void *state) {
    const struct counters *counters = state;
    if (!counters->has_markers)
        return;
#pragma omp parallel
    counters->api.stop_region(region);
}

static void close_counters(const struct rank *rank, void *state) {
    const struct counters *counters = state;
    if (counters->has_markers)
        counters->api.close();
    g_autoptr(GError) error = NULL;
    if (counters->perfctr && !perfctr_finish(counters->perfctr, rank->report->readings, &error))
        record_set(rank->report->readings, NOTE, error->message);
}

/* ---- Combining the ranks ---- */

/* LIKWID's metrics carry nothing but their names to go by. Amounts and their rates are known by
 * their unit, and counts, which have none, by a word. [FLOP/Byte] is a ratio. */
static const char adds_up[] =
    "\\[([kMG]?Bytes?|(?!GT/).*/s|J|W)\\]|^(Number of|Total|Stall cycles|Slots) |"
    "(/s| "
    "(misses|accesses|hits|refills|requests|stalls|cycles|ops|UOPs|FMAs|Bubbles|executed|used))$";
static const char from_core_counters[] =
    "^(Runtime|Clock |CPI$|Vectorization|(Energy|Power) Core)|\\[M(FLOP|UOPS)/s\\]";
static const char from_socket_counters[] = "^(Memory|DDR|MCDRAM|PMM|Energy|Power) ";

static bool is(const char *pattern, const char *name) {
    return g_regex_match_simple(pattern, name + strlen(COUNTER_PREFIX), 0, 0);
}

struct counter_sum {
    double sum;
    uint64_t numbers, cpus;
};

static void add_rank(struct counter_sum *total, const struct rank_report *report,
                     const char *name) {
    const char *text = record_get(report->readings, name);
    g_auto(GStrv) words = g_strsplit(text ? text : "", " ", -1);
    for (char **word = words; *word; word++) {
        double value = 0;
        total->cpus++;
        if (number_parse_real(*word, &value)) {
            total->sum += value;
            total->numbers++;
        }
    }
}

/* Each rank on a socket reads all of that socket's count, so only the first is heard. False if a
 * count cannot be told apart from another rank's. */
static bool add_sockets(struct counter_sum *total, const GPtrArray *host, const char *name) {
    g_autoptr(CpuSet) heard = hwloc_bitmap_alloc();
    for (guint i = 0; i < host->len; i++) {
        const struct rank_report *report = host->pdata[i];
        if (!record_get(report->readings, name))
            continue;
        g_autoptr(CpuSet) sockets = cpus_from_text(report->sockets);
        if (!hwloc_bitmap_intersects(sockets, heard))
            add_rank(total, report, name);
        else if (!hwloc_bitmap_isincluded(sockets, heard) || !is(from_socket_counters, name))
            return false;
        hwloc_bitmap_or(heard, heard, sockets);
    }
    return true;
}

/* Each metric has these among the sums, and the list of metrics is under the prefix. */
enum part { PART_SUM, PART_NUMBERS, PART_CPUS, PART_SOCKET_SUM, PART_SOCKET_NUMBERS, PARTS };

static const char *part_name(const char *name, enum part part) {
    g_autofree char *text = g_strdup_printf("%s %d", name, part);
    return g_intern_string(text);
}

static void sum_up_metric(const GPtrArray *node, const char *name, struct sums *sums) {
    struct counter_sum all = {0}, sockets = {0};
    for (guint i = 0; i < node->len; i++)
        add_rank(&all, node->pdata[i], name);
    const bool is_separable = add_sockets(&sockets, node, name);
    const double parts[PARTS] = {all.sum, (double)all.numbers, (double)all.cpus, sockets.sum,
                                 is_separable ? (double)sockets.numbers : NAN};
    sums_list(sums, COUNTER_PREFIX, name);
    for (enum part part = 0; part < PARTS; part++)
        sums_add(sums, part_name(name, part), parts[part]);
}

/* A rank has metrics, or a note, or neither if another rank counted for it. */
static void sum_up(const GPtrArray *node, const struct keys *keys, struct sums *sums) {
    if (!keys->counters)
        return;
    const struct record *first = rank_report_at(node, 0)->readings;
    sums_note(sums, NOTE, rank_reports_find(node, NOTE));
    sums_add(sums, COUNTERS_SHARED,
             record_get(first, COUNTERS_SHARED) ? (double)record_flag(first, COUNTERS_SHARED)
                                                : NAN);
    for (size_t i = 0; i < record_size(first); i++)
        if (g_str_has_prefix(record_name_at(first, i), COUNTER_PREFIX))
            sum_up_metric(node, record_name_at(first, i), sums);
}

/* NULL with the value, or why there is none. */
static const char *conclude_metric(const struct sums *sums, const char *name, double *value) {
    const bool is_amount = is(adds_up, name);
    const bool is_shared = sums_number(sums, part_name(name, PART_CPUS)) > 1 &&
                           sums_number(sums, COUNTERS_SHARED) > 0 && !is(from_core_counters, name);
    const double sum = sums_number(sums, part_name(name, is_shared ? PART_SOCKET_SUM : PART_SUM));
    const double numbers =
        sums_number(sums, part_name(name, is_shared ? PART_SOCKET_NUMBERS : PART_NUMBERS));
    if (is_shared && (!is_amount || isnan(numbers)))
        return "may come from counters that the workers share, and cannot be combined";
    if (numbers == 0 || fabs(sum) > 1e300)
        return "has no value in LIKWID's output";
    *value = is_amount ? sum : sum / numbers;
    return NULL;
}

static const char *find_trouble(const struct sums *sums, const struct record *columns) {
    if (record_flag(columns, OVERSUBSCRIBED))
        return "counters belong to CPUs, which these workers share";
    const char *note = sums_text(sums, NOTE);
    return note || !isnan(sums_number(sums, COUNTERS_SHARED)) ? note : "the counters were not read";
}

/* LIKWID prints no more digits than this, and sums would grow false ones. */
static void set_rounded(struct record *columns, const char *name, double value) {
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    record_set_real(columns, name,
                    strtod(g_ascii_formatd(text, sizeof text, "%.10g", value), NULL));
}

/* Amounts and their rates are summed over the workers, and the rest averaged. Where nothing was
 * counted, the group's name stands for its metrics. */
static bool conclude(const struct sums *sums, const struct keys *keys, struct record *columns,
                     G_GNUC_UNUSED GError **error) {
    if (!keys->counters)
        return true;
    const char *trouble = find_trouble(sums, columns);
    if (trouble) {
        g_autofree char *name =
            g_strdelimit(g_strconcat(COUNTER_PREFIX, keys->counters, NULL), "=", ' ');
        record_set(columns, name, "unavailable");
        record_set(columns, NOTE, trouble);
        return true;
    }
    g_autoptr(GPtrArray) names = sums_items(sums, COUNTER_PREFIX);
    g_autoptr(GString) note = g_string_new(NULL);
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        double value = 0;
        const char *reason = conclude_metric(sums, name, &value);
        if (!reason) {
            set_rounded(columns, name, value);
            continue;
        }
        record_set(columns, name, "unavailable");
        g_string_append_printf(note, "%s%s %s", note->len > 0 ? "; " : "",
                               name + strlen(COUNTER_PREFIX), reason);
    }
    if (note->len > 0)
        record_set(columns, NOTE, note->str);
    return true;
}

const struct instrument counters_instrument = {
    .is_wanted = is_wanted,
    .period = PERIOD_REPETITION,
    .state_size = sizeof(struct counters),
    .open = open_counters,
    .start = start_region,
    .stop = stop_region,
    .close = close_counters,
    .sum_up = sum_up,
    .conclude = conclude,
};
