/* A LIKWID marker region on each thread of a driver's rank. */
#include "drivers/rank/markers.h"

#include "common/error.h"
#include "drivers/rank/counters.h"
#include "drivers/rank/perfctr.h"

#ifdef SHOAL_HAVE_LIKWID
#include <dlfcn.h>
#include <likwid.h>

static const char region[] = "shoal";

/* The library is opened only when counters are asked for: merely loading it takes longer than the
 * rest of a driver's start, and touches 14 MB. */
struct marker_api {
    __typeof__(likwid_markerInit) *init, *thread_init, *close;
    __typeof__(likwid_markerStartRegion) *register_region, *start_region, *stop_region;
};

struct markers {
    struct marker_api api;
    struct perfctr *perfctr;
    struct record *report;
};

static bool open_api(struct marker_api *api, GError **error) {
    void *library = dlopen("liblikwid.so.5", RTLD_NOW);
    if (library)
        *api = (struct marker_api){
            .init = dlsym(library, "likwid_markerInit"),
            .thread_init = dlsym(library, "likwid_markerThreadInit"),
            .close = dlsym(library, "likwid_markerClose"),
            .register_region = dlsym(library, "likwid_markerRegisterRegion"),
            .start_region = dlsym(library, "likwid_markerStartRegion"),
            .stop_region = dlsym(library, "likwid_markerStopRegion"),
        };
    if (api->init && api->thread_init && api->close && api->register_region && api->start_region &&
        api->stop_region)
        return true;
    failure(error, "cannot load LIKWID 5's marker API: %s",
            library ? "a function is missing" : dlerror());
    return false;
}

static struct perfctr *start(const struct record *values, struct binding *binding, GError **error) {
    if (!counters_check_request(values, error))
        return NULL;
    binding_bind_process(binding);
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
    struct markers markers = {.report = report};
    if (open_api(&markers.api, &error))
        markers.perfctr = start(values, binding, &error);
    if (!markers.perfctr) {
        record_set(report, "counters_note", error->message);
        return NULL;
    }
    markers.api.init();
    return g_memdup2(&markers, sizeof markers);
}

void markers_begin(const struct markers *markers) {
    if (!markers)
        return;
#pragma omp parallel
    {
        /* Registering may start an access daemon, which no region should have to wait for. */
        markers->api.thread_init();
        markers->api.register_region(region);
#pragma omp barrier
        markers->api.start_region(region);
    }
}

void markers_end(const struct markers *markers) {
    if (!markers)
        return;
#pragma omp parallel
    markers->api.stop_region(region);
}

void markers_finish(struct markers *markers) {
    if (!markers)
        return;
    markers->api.close();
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
