/* A LIKWID marker region on each thread of a driver's rank. */
#include "drivers/harness/markers.h"

#include "common/error.h"
#include "drivers/harness/counters.h"
#include "drivers/harness/perfctr.h"

#ifdef SHOAL_HAVE_LIKWID
#include <likwid.h>

static const char region[] = "shoal";

struct markers {
    struct perfctr *perfctr;
    struct record *report;
};

static struct perfctr *start(const struct record *values, struct binding *binding, GError **error) {
    if (!counters_check_request(values, error))
        return NULL;
    binding_seat_process(binding);
    g_autoptr(CpuSet) cpus = binding_cpus(binding);
    if ((uint64_t)hwloc_bitmap_weight(cpus) == record_count(values, "threads"))
        return perfctr_start(record_get(values, "counters"), cpus, PERFCTR_MARKERS, error);
    failure(error, "counters need a CPU for each thread");
    return NULL;
}

struct markers *markers_create(const struct record *values, struct binding *binding,
                               struct record *report) {
    if (!record_get(values, "counters"))
        return NULL;
    g_autoptr(GError) error = NULL;
    const struct markers markers = {start(values, binding, &error), report};
    if (!markers.perfctr) {
        record_set(report, "counters_note", error->message);
        return NULL;
    }
    likwid_markerInit();
    return g_memdup2(&markers, sizeof markers);
}

void markers_begin(const struct markers *markers) {
    if (!markers)
        return;
#pragma omp parallel
    {
        /* Registering may start an access daemon, which no region should have to wait for. */
        likwid_markerThreadInit();
        likwid_markerRegisterRegion(region);
#pragma omp barrier
        likwid_markerStartRegion(region);
    }
}

void markers_end(const struct markers *markers) {
    if (!markers)
        return;
#pragma omp parallel
    likwid_markerStopRegion(region);
}

void markers_finish(struct markers *markers) {
    if (!markers)
        return;
    likwid_markerClose();
    g_autoptr(GError) error = NULL;
    if (!perfctr_finish(markers->perfctr, markers->report, &error))
        record_set(markers->report, "counters_note", error->message);
    g_free(markers);
}

#else

struct markers *markers_create(const struct record *values, struct binding *binding G_GNUC_UNUSED,
                               struct record *report) {
    if (record_get(values, "counters"))
        record_set(report, "counters_note", "Shoal was built without LIKWID");
    return NULL;
}

void markers_begin(const struct markers *markers G_GNUC_UNUSED) {}
void markers_end(const struct markers *markers G_GNUC_UNUSED) {}
void markers_finish(struct markers *markers G_GNUC_UNUSED) {}

#endif
