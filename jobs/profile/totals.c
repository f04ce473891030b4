#include "jobs/profile/totals.h"

#include "common/csv.h"
#include "common/error.h"

#include <math.h>
#include <string.h>

enum model { MODEL_NONE, MODEL_OPENMP, MODEL_MPI, MODEL_COUNT };

struct profile_reader {
    struct profiled_program *best, *open;
    enum model best_model, open_model;
    uint64_t ranks_due;
    uint32_t started[MODEL_COUNT], ended[MODEL_COUNT];
};

void profiled_program_destroy(struct profiled_program *program) {
    if (!program)
        return;
    g_array_unref(program->ranks);
    g_array_unref(program->sites);
    g_free(program);
}

double profiled_span(const struct profiled_program *program) {
    double span = 0;
    for (guint i = 0; i < program->ranks->len; i++)
        span = fmax(span, profiled_rank(program, i)->span);
    return span;
}

uint64_t profiled_threads(const struct profiled_program *program) {
    uint64_t threads = 0;
    for (guint i = 0; i < program->ranks->len; i++)
        threads = MAX(threads, profiled_rank(program, i)->threads);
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

static bool add_rank(struct profiled_program *program, const struct record *event) {
    const struct profile_rank rank = {seconds(event, "span"),
                                      seconds(event, "mpi_outside"),
                                      seconds(event, "mpi_inside"),
                                      seconds(event, "regions"),
                                      seconds(event, "teams"),
                                      seconds(event, "useful"),
                                      seconds(event, "other_cpu"),
                                      seconds(event, "other_mpi"),
                                      record_count(event, "threads"),
                                      record_count(event, "repetitions"),
                                      record_count(event, "controlled"),
                                      record_count(event, "obscure")};
    g_array_append_val(program->ranks, rank);
    return rank.span > 0 &&
           isfinite(rank.mpi_outside + rank.mpi_inside + rank.regions + rank.teams + rank.useful);
}

static bool add_site(struct profiled_program *program, const struct record *event) {
    const struct profile_site site = {g_intern_string(record_get(event, "function")),
                                      g_intern_string(record_get(event, "object")),
                                      record_count(event, "address"),
                                      record_real(event, "calls"),
                                      seconds(event, "nanoseconds"),
                                      record_real(event, "bytes")};
    g_array_append_val(program->sites, site);
    return site.function && isfinite(site.calls + site.seconds + site.bytes);
}

static bool open_program(struct profile_reader *reader, const struct record *event) {
    reader->ranks_due = record_count(event, "ranks");
    reader->open_model = model_of(event);
    reader->open = g_new(struct profiled_program, 1);
    *reader->open =
        (struct profiled_program){.name = g_intern_string(record_get(event, "name")),
                                  .has_mpi = reader->open_model == MODEL_MPI,
                                  .ranks = g_array_new(false, false, sizeof(struct profile_rank)),
                                  .sites = g_array_new(false, false, sizeof(struct profile_site))};
    return reader->open->name && reader->ranks_due > 0;
}

static bool close_program(struct profile_reader *reader) {
    g_autoptr(ProfiledProgram) program = g_steal_pointer(&reader->open);
    if (program->ranks->len != reader->ranks_due)
        return false;
    const struct profiled_program *best = reader->best;
    reader->ended[reader->open_model]++;
    if (!best || reader->open_model > reader->best_model ||
        (reader->open_model == reader->best_model &&
         profiled_span(program) > profiled_span(best))) {
        profiled_program_destroy(reader->best);
        reader->best_model = reader->open_model;
        reader->best = g_steal_pointer(&program);
    }
    return true;
}

/* False if it is damaged or out of place. */
static bool read_event(struct profile_reader *reader, const struct record *event) {
    if (reader->open)
        return record_is(event, "event", "rank") ? add_rank(reader->open, event)
               : record_is(event, "event", "site")
                   ? add_site(reader->open, event)
                   : record_is(event, "event", "end") && close_program(reader);
    if (!record_is(event, "event", "start"))
        return record_is(event, "event", "program") && open_program(reader, event);
    reader->started[model_of(event)]++;
    return true;
}

static bool read_events(struct profile_reader *reader, const char *text, size_t length,
                        GError **error) {
    g_autoptr(CsvReader) csv = csv_reader_create("profile", text, length, ',');
    g_autoptr(GError) damage = NULL;
    bool is_whole = true;
    for (struct csv_row row; is_whole && csv_read(csv, &row, &damage);) {
        g_autoptr(Record) event = csv_row_record(&row, 0);
        if (event && record_is(event, "cause", "other-mpi"))
            return failure(error,
                           "the MPI was not timed: it is neither Open MPI, nor of MPICH's family, "
                           "nor has it the standard ABI");
        if (event && record_is(event, "cause", "absent-ranks"))
            return failure(error, "some ranks ran without the profiler; a script must leave "
                                  "LD_PRELOAD and SHOAL_PROFILE set for all of them");
        is_whole = event && read_event(reader, event);
    }
    return (is_whole && !damage && !reader->open) ||
           failure(error, "the profiler's file is cut short or damaged; the disk may be full");
}

static bool check_endings(const struct profile_reader *reader, GError **error) {
    if (reader->started[MODEL_MPI] > reader->ended[MODEL_MPI])
        return failure(error, "the program ended without calling MPI_Finalize");
    if (!reader->ended[MODEL_MPI] && reader->started[MODEL_OPENMP] > reader->ended[MODEL_OPENMP])
        return failure(error, "the program ended early, by _exit, exec or a signal");
    return reader->best ||
           failure(error, "MPI and OpenMP were not timed, since the program may be linked "
                          "statically, or a script unsets LD_PRELOAD, or it has ranks and never "
                          "calls MPI_Init");
}

struct profiled_program *profile_file_read(const char *path, GError **error) {
    g_autofree char *bytes = NULL;
    gsize length = 0;
    g_file_get_contents(path, &bytes, &length, NULL);
    g_autofree char *text = g_utf8_make_valid(bytes ? bytes : "", (gssize)length);
    struct profile_reader reader = {0};
    if (read_events(&reader, text, strlen(text), error) && check_endings(&reader, error) &&
        reader.best) {
        const enum model model = reader.best_model;
        reader.best->others = model == MODEL_NONE ? 0 : reader.ended[model] - 1;
        return reader.best;
    }
    profiled_program_destroy(reader.best);
    profiled_program_destroy(reader.open);
    return NULL;
}
