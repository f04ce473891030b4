/* What a rank knows of itself, and the report in which it tells the others. */
#include "drivers/rank/report.h"

#include "common/csv.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

/* ---- The variables that launchers set ---- */

static bool read_variable(const char *name, uint32_t *value) {
    const char *text = g_getenv(name);
    guint64 number = 0;
    if (!text || !g_ascii_string_to_unsigned(text, 10, 0, UINT32_MAX, &number, NULL))
        return false;
    *value = (uint32_t)number;
    return true;
}

/* One node's entry in a list such as "4(x2),3", which stands for 4, 4, 3. */
static uint32_t tasks_on_node(const char *list, uint64_t node) {
    for (const char *next = list; next;) {
        char *end = NULL;
        const uint64_t tasks = strtoull(next, &end, 10);
        const uint64_t nodes = g_str_has_prefix(end, "(x") ? strtoull(end + 2, &end, 10) : 1;
        if (node < nodes)
            return (uint32_t)tasks;
        node -= nodes;
        next = strchr(end, ',');
        next += next ? 1 : 0;
    }
    return 0;
}

static bool from_open_mpi(struct origin *origin) {
    return read_variable("OMPI_COMM_WORLD_RANK", &origin->rank) &&
           read_variable("OMPI_COMM_WORLD_SIZE", &origin->size) &&
           read_variable("OMPI_COMM_WORLD_LOCAL_RANK", &origin->local_rank) &&
           read_variable("OMPI_COMM_WORLD_LOCAL_SIZE", &origin->local_size);
}

static bool from_pmi(struct origin *origin) {
    return read_variable("PMI_RANK", &origin->rank) && read_variable("PMI_SIZE", &origin->size);
}

static bool from_hydra(struct origin *origin) {
    return from_pmi(origin) && read_variable("MPI_LOCALRANKID", &origin->local_rank) &&
           read_variable("MPI_LOCALNRANKS", &origin->local_size);
}

/* HPE's mpiexec gives the number of ranks only to programs that use Cray's PMI. */
static bool from_pals(struct origin *origin) {
    read_variable("PMI_SIZE", &origin->size);
    return read_variable("PALS_RANKID", &origin->rank) &&
           read_variable("PALS_LOCAL_RANKID", &origin->local_rank) &&
           read_variable("PALS_LOCAL_SIZE", &origin->local_size);
}

/* No variable gives the ranks on a node. Flux deals out blocks, and the first may be one larger. */
static bool from_flux(struct origin *origin) {
    uint32_t nodes = 0;
    if (!read_variable("FLUX_TASK_RANK", &origin->rank) ||
        !read_variable("FLUX_JOB_SIZE", &origin->size) ||
        !read_variable("FLUX_TASK_LOCAL_ID", &origin->local_rank) ||
        !read_variable("FLUX_JOB_NNODES", &nodes) || nodes == 0)
        return false;
    const uint32_t least = origin->size / nodes;
    origin->local_size = least + (origin->rank < origin->size % nodes * (least + 1));
    return true;
}

/* What is typed into the shell of `srun -n 4 --pty bash` inherits its variables, but runs once. */
static bool is_in_interactive_step(void) {
    uint32_t task = 0;
    return g_getenv("SLURM_PTY_PORT") && read_variable("SLURM_TASK_PID", &task) &&
           task != (uint32_t)getpid();
}

/* A batch script has SLURM_PROCID and SLURM_NTASKS too; only srun sets those of a step. */
static bool from_srun(struct origin *origin) {
    uint32_t node = 0;
    if (is_in_interactive_step() || !read_variable("SLURM_STEP_NUM_TASKS", &origin->size) ||
        !read_variable("SLURM_PROCID", &origin->rank) ||
        !read_variable("SLURM_LOCALID", &origin->local_rank) ||
        !read_variable("SLURM_NODEID", &node))
        return false;
    origin->local_size = tasks_on_node(g_getenv("SLURM_STEP_TASKS_PER_NODE"), node);
    return true;
}

struct origin origin_from_environment(void) {
    /* Inside an allocation mpirun starts its daemons with srun, so srun's word counts for less. */
    static const struct {
        const char *name;
        bool (*read)(struct origin *origin);
    } launchers[] = {
        {"Open MPI's mpirun", from_open_mpi},
        {"MPICH's mpiexec", from_hydra},
        {"PALS's mpiexec", from_pals},
        {"flux run", from_flux},
        {"srun", from_srun},
        {"a PMI launcher", from_pmi},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(launchers); i++) {
        struct origin origin = {.launcher = launchers[i].name};
        if (launchers[i].read(&origin) && (origin.rank < origin.size || origin.size == 0))
            return origin;
    }
    return (struct origin){.size = 1, .local_size = 1};
}

/* ---- Reports ---- */

#define REPORT(member) .field = FIELD(struct rank_report, member)

static const struct option_spec fields[] = {
    {"rank", OPTION_COUNT, REPORT(rank)},
    {"state", OPTION_CHOICE, .fallback = "started", .choices = "started|bound|ended",
     REPORT(state)},
    {"host", OPTION_TEXT, REPORT(host)},
    {"given", OPTION_TEXT, REPORT(given)},
    {"cpus", OPTION_TEXT, REPORT(cpus)},
    {"cores", OPTION_TEXT, REPORT(cores)},
    {"sockets", OPTION_TEXT, REPORT(sockets)},
    {"simulated", OPTION_FLAG, REPORT(is_simulated)},
    {0},
};

struct rank_report *rank_report_create(uint64_t rank) {
    const struct rank_report report = {.rank = rank,
                                       .host = g_intern_string(g_get_host_name()),
                                       .given = "",
                                       .readings = record_create()};
    return g_memdup2(&report, sizeof report);
}

void rank_report_destroy(struct rank_report *report) {
    if (report)
        record_destroy(report->readings);
    g_free(report);
}

char *rank_report_to_text(const struct rank_report *report) {
    GString *line = g_string_new(NULL);
    for (const struct option_spec *field = fields; field->name; field++) {
        const char *text = option_load(field, report);
        if (text)
            csv_add_named(line, field->name, text);
    }
    csv_add_record(line, report->readings);
    csv_end_row(line);
    return g_string_free(line, false);
}

static struct rank_report *report_of(const struct csv_row *row) {
    g_autoptr(RankReport) report = g_new0(struct rank_report, 1);
    report->readings = csv_row_record(row, 0);
    options_fill(fields, report->readings, report);
    for (const struct option_spec *field = fields; field->name; field++)
        record_unset(report->readings, field->name);
    const bool is_whole = report->host && report->given &&
                          (report->state == RANK_STARTED || (report->cpus && report->cores));
    return is_whole ? g_steal_pointer(&report) : NULL;
}

GPtrArray *rank_reports_create(void) {
    return g_ptr_array_new_with_free_func((GDestroyNotify)rank_report_destroy);
}

static int by_rank(const void *left, const void *right) {
    const struct rank_report *a = *(void *const *)left, *b = *(void *const *)right;
    return (a->rank > b->rank) - (a->rank < b->rank);
}

GPtrArray *rank_reports_from_text(const char *text) {
    g_autoptr(CsvReader) reader = csv_reader_create("a rank's report", text, strlen(text), ',');
    g_autoptr(GPtrArray) reports = rank_reports_create();
    for (struct csv_row row; csv_read(reader, &row, NULL);) {
        struct rank_report *report = report_of(&row);
        if (!report)
            return NULL;
        g_ptr_array_add(reports, report);
    }
    g_ptr_array_sort(reports, by_rank); /* stable */
    return reports->len ? g_steal_pointer(&reports) : NULL;
}

GPtrArray *rank_reports_by_host(const GPtrArray *reports) {
    GPtrArray *hosts = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < reports->len; i++) {
        struct rank_report *report = reports->pdata[i];
        GPtrArray *host = g_hash_table_lookup(by_name, report->host);
        if (!host) {
            host = g_ptr_array_new();
            g_hash_table_insert(by_name, (char *)report->host, host);
            g_ptr_array_add(hosts, host);
        }
        g_ptr_array_add(host, report);
    }
    return hosts;
}

double rank_reports_sum(const GPtrArray *reports, const char *reading) {
    double sum = 0;
    for (guint i = 0; i < reports->len; i++)
        sum += record_real(rank_report_at(reports, i)->readings, reading);
    return sum;
}

double rank_reports_maximum(const GPtrArray *reports, const char *reading) {
    double maximum = NAN;
    for (guint i = 0; i < reports->len; i++)
        maximum = fmax(maximum, record_real(rank_report_at(reports, i)->readings, reading));
    return maximum;
}

const char *rank_reports_find(const GPtrArray *reports, const char *reading) {
    const char *found = NULL;
    for (guint i = 0; i < reports->len && !found; i++)
        found = record_get(rank_report_at(reports, i)->readings, reading);
    return found;
}
