/* What a rank knows of itself, and the report in which it tells the others. */
#pragma once

#include "common/record.h"

/* What the launcher that started this process says of it, before any MPI is running. */
struct origin {
    const char *launcher;            /* NULL if the process was started alone */
    uint32_t rank, size;             /* either size is 0 if the launcher does not say */
    uint32_t local_rank, local_size; /* on this node */
};

struct origin origin_from_environment(void);

enum rank_state { RANK_STARTED, RANK_BOUND, RANK_ENDED };

/* Texts are interned, and sets of CPUs are written as cpus_to_text does. */
struct rank_report {
    uint64_t rank;
    enum rank_state state;
    const char *host;
    const char *given; /* the CPUs that it may use */

    /* Once it is bound. The first two have a word for each thread: the CPUs that it may run on, and
     * the cores that those belong to. */
    const char *cpus, *cores;
    const char *sockets;
    bool is_simulated;

    struct record *readings; /* of the instruments, each of which has names of its own */
};

/* Of a rank on this host. */
struct rank_report *rank_report_create(uint64_t rank);
void rank_report_destroy(struct rank_report *report);

typedef struct rank_report RankReport;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RankReport, rank_report_destroy)

/* A report travels as one line of CSV. */
char *rank_report_to_text(const struct rank_report *report);

/* From such lines, in the order of the ranks. NULL unless each holds a report. */
GPtrArray *rank_reports_from_text(const char *text);

/* An empty array that owns its reports. */
GPtrArray *rank_reports_create(void);

/* The reports by host, in order of first mention: an array of arrays that borrow them. */
GPtrArray *rank_reports_by_host(const GPtrArray *reports);

/* A reading over the ranks. The sum is NaN if one of them lacks it, and the maximum if all do. */
double rank_reports_sum(const GPtrArray *reports, const char *reading);
double rank_reports_maximum(const GPtrArray *reports, const char *reading);

/* A reading of the first rank that has it, or NULL. */
const char *rank_reports_find(const GPtrArray *reports, const char *reading);

static inline struct rank_report *rank_report_at(const GPtrArray *reports, guint index) {
    return reports->pdata[index];
}
