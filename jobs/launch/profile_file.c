/* Reads the file that the preloaded library leaves. */
#include "jobs/launch/profile_file.h"

#include "common/csv.h"
#include "common/error.h"

#include <math.h>

enum model { MODEL_NONE, MODEL_OPENMP, MODEL_MPI, MODEL_COUNT };

struct reading {
    struct profile_run *best, *open;
    enum model best_model, open_model;
    uint64_t ranks_due;
    uint32_t started[MODEL_COUNT], ended[MODEL_COUNT];
};

void profile_run_destroy(struct profile_run *run) {
    if (!run)
        return;
    g_array_unref(run->ranks);
    g_array_unref(run->sites);
    g_free(run);
}

double profile_run_span(const struct profile_run *run) {
    double span = 0;
    for (guint i = 0; i < run->ranks->len; i++)
        span = fmax(span, g_array_index(run->ranks, struct profile_rank, i).span);
    return span;
}

uint64_t profile_run_threads(const struct profile_run *run) {
    uint64_t threads = 0;
    for (guint i = 0; i < run->ranks->len; i++)
        threads = MAX(threads, g_array_index(run->ranks, struct profile_rank, i).threads);
    return threads;
}

static enum model model_of(const struct record *event) {
    return record_is(event, "model", "mpi")      ? MODEL_MPI
           : record_is(event, "model", "openmp") ? MODEL_OPENMP
                                                 : MODEL_NONE;
}

static double seconds(const struct record *event, const char *name) {
    return record_real(event, name) * 1e-9;
}

static bool add_rank(struct profile_run *run, const struct record *event) {
    const struct profile_rank rank = {
        seconds(event, "span"),         seconds(event, "mpi_outside"),
        seconds(event, "mpi_inside"),   seconds(event, "regions"),
        seconds(event, "teams"),        seconds(event, "useful"),
        record_count(event, "threads"), record_count(event, "repetitions"),
        record_count(event, "obscure")};
    g_array_append_val(run->ranks, rank);
    return rank.span > 0 &&
           isfinite(rank.mpi_outside + rank.mpi_inside + rank.regions + rank.teams + rank.useful);
}

static bool add_site(struct profile_run *run, const struct record *event) {
    const struct profile_site site = {g_intern_string(record_get(event, "function")),
                                      g_intern_string(record_get(event, "object")),
                                      record_count(event, "address"),
                                      record_real(event, "calls"),
                                      seconds(event, "nanoseconds"),
                                      record_real(event, "bytes")};
    g_array_append_val(run->sites, site);
    return site.function && isfinite(site.calls + site.seconds + site.bytes);
}

static bool open_run(struct reading *reading, const struct record *event) {
    reading->ranks_due = record_count(event, "ranks");
    reading->open_model = model_of(event);
    reading->open = g_new(struct profile_run, 1);
    *reading->open =
        (struct profile_run){.program = g_intern_string(record_get(event, "program")),
                             .has_mpi = reading->open_model == MODEL_MPI,
                             .ranks = g_array_new(false, false, sizeof(struct profile_rank)),
                             .sites = g_array_new(false, false, sizeof(struct profile_site))};
    return reading->open->program && reading->ranks_due > 0;
}

static bool close_run(struct reading *reading) {
    g_autoptr(ProfileRun) run = g_steal_pointer(&reading->open);
    if (run->ranks->len != reading->ranks_due)
        return false;
    const struct profile_run *best = reading->best;
    reading->ended[reading->open_model]++;
    if (!best || reading->open_model > reading->best_model ||
        (reading->open_model == reading->best_model &&
         profile_run_span(run) > profile_run_span(best))) {
        profile_run_destroy(reading->best);
        reading->best_model = reading->open_model;
        reading->best = g_steal_pointer(&run);
    }
    return true;
}

/* False if it is damaged or out of place. */
static bool read_event(struct reading *reading, const struct record *event) {
    if (reading->open)
        return record_is(event, "event", "rank") ? add_rank(reading->open, event)
               : record_is(event, "event", "site")
                   ? add_site(reading->open, event)
                   : record_is(event, "event", "end") && close_run(reading);
    if (!record_is(event, "event", "start"))
        return record_is(event, "event", "run") && open_run(reading, event);
    reading->started[model_of(event)]++;
    return true;
}

static bool read_events(struct reading *reading, const char *text, size_t length, GError **error) {
    g_autoptr(CsvReader) reader = csv_reader_create("profile", text, length, ',');
    g_autoptr(GError) damage = NULL;
    bool is_whole = true;
    for (struct csv_row row; is_whole && csv_read(reader, &row, &damage);) {
        g_autoptr(Record) event = csv_row_record(&row, 0);
        if (event && record_is(event, "cause", "other-mpi"))
            return failure(error, "the program uses another MPI than Shoal was built with; build "
                                  "Shoal with that MPI's MPICC to profile it");
        if (event && record_is(event, "cause", "absent-ranks"))
            return failure(error, "some ranks ran without the profiler; a script must leave "
                                  "LD_PRELOAD and SHOAL_PROFILE set for all of them");
        is_whole = event && read_event(reading, event);
    }
    return (is_whole && !damage && !reading->open) ||
           failure(error, "the profiler's file is cut short or damaged; the disk may be full");
}

static bool check_endings(const struct reading *reading, GError **error) {
    if (reading->started[MODEL_MPI] > reading->ended[MODEL_MPI])
        return failure(error, "the program ended without calling MPI_Finalize");
    if (!reading->ended[MODEL_MPI] && reading->started[MODEL_OPENMP] > reading->ended[MODEL_OPENMP])
        return failure(error, "the program ended early, by _exit, exec or a signal");
    return reading->best ||
           failure(error, "the profiler saw no program: it may be linked statically, or a script "
                          "unsets LD_PRELOAD, or it has ranks and never calls MPI_Init");
}

struct profile_run *profile_file_read(const char *path, GError **error) {
    g_autofree char *bytes = NULL;
    gsize length = 0;
    g_file_get_contents(path, &bytes, &length, NULL);
    g_autofree char *text = g_utf8_make_valid(bytes ? bytes : "", (gssize)length);
    struct reading reading = {0};
    if (read_events(&reading, text, strlen(text), error) && check_endings(&reading, error) &&
        reading.best) {
        const enum model model = reading.best_model;
        reading.best->others = model == MODEL_NONE ? 0 : reading.ended[model] - 1;
        return reading.best;
    }
    profile_run_destroy(reading.best);
    profile_run_destroy(reading.open);
    return NULL;
}
