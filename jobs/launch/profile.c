/* A launch under the library of drivers/rank/profile/, and the figures that come of it. */
#include "jobs/launch/profile.h"

#include "common/csv.h"
#include "common/error.h"
#include "common/files.h"
#include "common/model/resources.h"
#include "common/number.h"
#include "jobs/launch/launch.h"

#include <inttypes.h>
#include <math.h>

/* ---- Reading the library's file ---- */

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

/* Of its longest rank. */
static double longest_span(const struct profiled_program *program) {
    double span = 0;
    for (guint i = 0; i < program->ranks->len; i++)
        span = fmax(span, g_array_index(program->ranks, struct profile_rank, i).span);
    return span;
}

/* Of its largest team; 0 without OpenMP. */
static uint64_t most_threads(const struct profiled_program *program) {
    uint64_t threads = 0;
    for (guint i = 0; i < program->ranks->len; i++)
        threads = MAX(threads, g_array_index(program->ranks, struct profile_rank, i).threads);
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
    const struct profile_rank rank = {
        seconds(event, "span"),         seconds(event, "mpi_outside"),
        seconds(event, "mpi_inside"),   seconds(event, "regions"),
        seconds(event, "teams"),        seconds(event, "useful"),
        record_count(event, "threads"), record_count(event, "repetitions"),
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
        (reader->open_model == reader->best_model && longest_span(program) > longest_span(best))) {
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
            return failure(error, "the program uses another MPI than Shoal was built with; build "
                                  "Shoal with that MPI's MPICC to profile it");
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
           failure(error, "the profiler saw no program: it may be linked statically, or a script "
                          "unsets LD_PRELOAD, or it has ranks and never calls MPI_Init");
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

/* ---- Naming the places from which calls were made ---- */

static char *name_by_offset(const char *object, uint64_t address) {
    g_autofree char *file = g_path_get_basename(object);
    return g_strdup_printf("%s+0x%" PRIx64, file, address);
}

#ifdef SHOAL_HAVE_LIBDW

#include <dlfcn.h>
#include <elfutils/libdwfl.h>
#include <stdlib.h>

static const char *const without_lines = NULL;

/* From an object's path to its Dwfl. */
static GHashTable *create_sessions(void) {
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)dwfl_end);
}

/* Separate debugging files are looked for by build ID on this machine, and not on the network. */
static Dwfl *session_of(GHashTable *sessions, const char *object) {
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_build_id_find_debuginfo};
    Dwfl *session = g_hash_table_lookup(sessions, object);
    if (!session && (session = dwfl_begin(&callbacks))) {
        dwfl_report_elf(session, object, object, -1, 0, true);
        dwfl_report_end(session, NULL, NULL);
        g_hash_table_insert(sessions, g_strdup(object), session);
    }
    return session;
}

/* libdw's own search by address needs an index that clang does not write. */
static char *name_by_line(Dwfl_Module *module, uint64_t address) {
    Dwarf_Addr bias = 0;
    for (Dwarf_Die *unit = NULL; (unit = dwfl_module_nextcu(module, unit, &bias));) {
        Dwarf_Line *line =
            dwarf_haspc(unit, address - bias) > 0 ? dwarf_getsrc_die(unit, address - bias) : NULL;
        const char *path = line ? dwarf_linesrc(line, NULL, NULL) : NULL;
        int number = 0;
        if (path && dwarf_lineno(line, &number) == 0 && number > 0) {
            g_autofree char *file = g_path_get_basename(path);
            return g_strdup_printf("%s:%d", file, number);
        }
    }
    return NULL;
}

/* A machine that runs C++ has its library. The parameters would only make the name long. */
static char *demangled(const char *symbol) {
    void *library =
        g_str_has_prefix(symbol, "_Z") ? dlopen("libstdc++.so.6", RTLD_LAZY | RTLD_NODELETE) : NULL;
    if (!library)
        return g_strdup(symbol);
    char *(*const demangle)(const char *, char *, size_t *, int *) =
        dlsym(library, "__cxa_demangle");
    char *plain = demangle ? demangle(symbol, NULL, NULL, NULL) : NULL;
    const char *parameters = plain ? strrchr(plain, '(') : NULL;
    char *name = parameters ? g_strndup(plain, (size_t)(parameters - plain)) : g_strdup(symbol);
    free(plain);
    dlclose(library);
    return name;
}

/* In a stripped file, the nearest symbol may be that of another function. */
static char *name_by_symbol(Dwfl_Module *module, uint64_t address) {
    GElf_Off offset = 0;
    GElf_Sym symbol;
    const char *name = dwfl_module_addrinfo(module, address, &offset, &symbol, NULL, NULL, NULL);
    if (!name || offset >= symbol.st_size)
        return NULL;
    g_autofree char *function = demangled(name);
    return g_strdup_printf("%s+0x%" PRIx64, function, offset);
}

/* The call that returns to `address` in the file `object`: "cg.c:141", without debugging
 * information "solve+0x1c", and without symbols "libcg.so+0x2f1c". */
static char *name_call(GHashTable *sessions, const char *object, uint64_t address) {
    const uint64_t call = address - 1;
    Dwfl *session = session_of(sessions, object);
    Dwfl_Module *module = session ? dwfl_addrmodule(session, call) : NULL;
    g_autofree char *name = module ? name_by_line(module, call) : NULL;
    if (module && !name)
        name = name_by_symbol(module, call);
    return name ? g_utf8_make_valid(name, -1) : name_by_offset(object, call);
}

#else

static const char *const without_lines =
    "call sites have no file and line, because Shoal was built without libdw";

static GHashTable *create_sessions(void) {
    return NULL;
}

static char *name_call(G_GNUC_UNUSED GHashTable *sessions, const char *object, uint64_t address) {
    return name_by_offset(object, address - 1);
}

#endif

/* ---- The POP centre's efficiencies, the spread over ranks, and the call sites ---- */

G_GNUC_PRINTF(2, 3)
static void add_note(struct launch *launch, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    const char *before = record_get(launch->notes, PROFILE_NOTE);
    g_autofree char *note = g_strjoin("; ", before ? before : text, before ? text : NULL, NULL);
    record_set(launch->notes, PROFILE_NOTE, note);
}

/* A rank's time outside MPI, and what its threads did in that time, summed over them. */
struct shares {
    double outside_mpi, useful, serial, idle;
};

/* Threads that wait while their rank is in MPI have lost that time to MPI, so it is not counted
 * again as idling. Threads that go on working keep their rank from counting as in MPI. */
static struct shares shares_of(const struct profile_rank *rank, double threads) {
    const double alone = fmax(0, rank->span - rank->regions - rank->mpi_outside);
    const double useful = alone + rank->useful;
    const double serial = (threads - 1) * alone + fmax(0, threads * rank->regions - rank->teams);
    const double outside_mpi =
        fmax(rank->span - rank->mpi_outside - rank->mpi_inside, (useful + serial) / threads);
    return (struct shares){outside_mpi, useful, serial,
                           fmax(0, threads * outside_mpi - useful - serial)};
}

/* What all the figures are made from. */
struct profile {
    const struct profiled_program *program;
    double ranks, threads, span;
    double repetitions;    /* totals are divided by this, so that a driver's are those of one */
    struct shares *shares; /* of each rank */
    struct shares sum;
    guint busiest;
};

static struct profile profile_of(const struct profiled_program *program, uint64_t threads) {
    const struct profile_rank *ranks = &g_array_index(program->ranks, struct profile_rank, 0);
    struct profile profile = {.program = program,
                              .ranks = program->ranks->len,
                              .threads = (double)threads,
                              .span = longest_span(program),
                              .repetitions = (double)MAX(1, ranks->repetitions),
                              .shares = g_new0(struct shares, program->ranks->len)};
    for (guint i = 0; i < program->ranks->len; i++) {
        const struct shares own = profile.shares[i] = shares_of(&ranks[i], profile.threads);
        profile.sum.outside_mpi += own.outside_mpi;
        profile.sum.useful += own.useful;
        profile.sum.serial += own.serial;
        profile.sum.idle += own.idle;
        if (own.outside_mpi > profile.shares[profile.busiest].outside_mpi)
            profile.busiest = i;
    }
    return profile;
}

static void observe_total(const struct profile *profile, const char *metric, const char *at,
                          double total, struct launch *launch) {
    launch_observe(launch, metric, at, total / profile->repetitions);
}

static void observe_share(const char *metric, double part, double whole, struct launch *launch) {
    if (whole > 0)
        launch_observe(launch, metric, NULL, fmin(1, part / whole));
}

static void observe_workers(const struct profile *profile, bool has_openmp, struct launch *launch) {
    const struct shares sum = profile->sum;
    const double workers = profile->ranks * profile->threads;
    const double longest = profile->shares[profile->busiest].outside_mpi;
    observe_share("parallel_efficiency", sum.useful, workers * profile->span, launch);
    observe_total(profile, "useful_core_seconds", NULL, sum.useful, launch);
    if (profile->program->has_mpi) {
        observe_total(profile, "imbalance_core_seconds", NULL,
                      fmax(0, workers * longest - profile->threads * sum.outside_mpi), launch);
        observe_total(profile, "communication_core_seconds", NULL,
                      fmax(0, workers * (profile->span - longest)), launch);
    }
    if (has_openmp) {
        const double all = sum.useful + sum.serial + sum.idle;
        observe_share("openmp_efficiency", sum.useful, all, launch);
        observe_share("openmp_serialisation", sum.useful, sum.useful + sum.serial, launch);
        observe_share("openmp_balance", sum.useful + sum.serial, all, launch);
        observe_total(profile, "serial_core_seconds", NULL, sum.serial, launch);
        observe_total(profile, "idle_core_seconds", NULL, sum.idle, launch);
    }
}

static void observe_ranks(const struct profile *profile, struct launch *launch) {
    const guint count = profile->program->ranks->len;
    const double longest = profile->shares[profile->busiest].outside_mpi;
    observe_share("load_balance", profile->sum.outside_mpi / count, longest, launch);
    observe_share("communication_efficiency", longest, profile->span, launch);
    launch_observe(launch, "busiest_rank", NULL, profile->busiest);

    const guint width = (count + PROFILE_RANK_GROUPS - 1) / PROFILE_RANK_GROUPS;
    g_autoptr(Record) coordinates = record_create();
    for (guint first = 0; first < count; first += width) {
        const guint end = MIN(first + width, count);
        double sum = 0, least = INFINITY, most = 0;
        for (guint i = first; i < end; i++) {
            sum += profile->shares[i].outside_mpi;
            least = fmin(least, profile->shares[i].outside_mpi);
            most = fmax(most, profile->shares[i].outside_mpi);
        }
        record_set_count(coordinates, "rank", first);
        const char *at = coordinates_intern(coordinates);
        observe_total(profile, "rank_seconds", at, sum / (end - first), launch);
        if (width > 1) {
            observe_total(profile, "rank_seconds_min", at, least, launch);
            observe_total(profile, "rank_seconds_max", at, most, launch);
        }
    }
}

struct call_line {
    const char *function, *at; /* interned */
    double calls, seconds, bytes;
};

static const char *site_coordinates(const char *function, const char *site) {
    g_autoptr(Record) coordinates = record_create();
    record_set(coordinates, "function", function);
    record_set(coordinates, "site", site);
    return coordinates_intern(coordinates);
}

/* A compiler may make several calls of one in the source. */
static void add_to_line(GArray *lines, struct call_line line) {
    for (guint i = 0; i < lines->len; i++) {
        struct call_line *known = &g_array_index(lines, struct call_line, i);
        if (known->at != line.at)
            continue;
        known->calls += line.calls;
        known->seconds += line.seconds;
        known->bytes += line.bytes;
        return;
    }
    g_array_append_val(lines, line);
}

static gint costliest_first(gconstpointer left, gconstpointer right) {
    const struct call_line *a = left, *b = right;
    return (a->seconds < b->seconds) - (a->seconds > b->seconds);
}

/* A rank's span ends as it calls MPI_Finalize, where it waits for the last one to do so. */
static double seconds_at(const struct profile *profile, const struct profile_site *site) {
    if (!g_str_equal(site->function, "MPI_Finalize"))
        return site->seconds;
    double waits = 0;
    for (guint i = 0; i < profile->program->ranks->len; i++)
        waits +=
            profile->span - g_array_index(profile->program->ranks, struct profile_rank, i).span;
    return waits * site->calls / profile->ranks;
}

static void observe_sites(const struct profile *profile, struct launch *launch) {
    g_autoptr(GHashTable) sessions = create_sessions();
    g_autoptr(GArray) lines = g_array_new(false, false, sizeof(struct call_line));
    for (guint i = 0; i < profile->program->sites->len; i++) {
        const struct profile_site *site =
            &g_array_index(profile->program->sites, struct profile_site, i);
        g_autofree char *name =
            site->object ? name_call(sessions, site->object, site->address) : NULL;
        add_to_line(lines,
                    (struct call_line){site->function,
                                       site_coordinates(site->function, name ? name : "elsewhere"),
                                       site->calls, seconds_at(profile, site), site->bytes});
    }
    g_array_sort(lines, costliest_first);
    g_autoptr(GArray) kept = g_array_new(false, false, sizeof(struct call_line));
    for (guint i = 0; i < lines->len; i++) {
        struct call_line line = g_array_index(lines, struct call_line, i);
        if (i >= PROFILE_SITES)
            line.at = site_coordinates(line.function, "elsewhere");
        add_to_line(kept, line);
    }
    for (guint i = 0; i < kept->len; i++) {
        const struct call_line *line = &g_array_index(kept, struct call_line, i);
        observe_total(profile, "site_seconds", line->at, line->seconds / profile->ranks, launch);
        observe_total(profile, "site_calls", line->at, line->calls, launch);
        observe_total(profile, "site_bytes", line->at, line->bytes, launch);
    }
    if (without_lines && lines->len > 0)
        add_note(launch, "%s", without_lines);
}

/* Whether the time of every thread is known. If not, the note says why. */
static bool sees_threads(const struct profiled_program *program, uint64_t threads_given,
                         struct launch *launch) {
    for (guint i = 0; i < program->ranks->len; i++) {
        if (!g_array_index(program->ranks, struct profile_rank, i).is_obscure)
            continue;
        add_note(launch, "the threads were not timed: the program nests parallel regions, runs "
                         "several at once, or exits inside one");
        return false;
    }
    if (threads_given == 1 || most_threads(program) > 0)
        return true;
    add_note(launch,
             "the threads were not timed: the profiler saw no OpenMP region, so the program has "
             "none, links OpenMP statically, or starts threads in another way");
    return false;
}

/* Start-up is outside the span, and so is all but the kernel of a driver. A script, though, may
 * have spent the launch in a program that the profiler cannot enter. */
static bool is_a_bystander(const struct profiled_program *program, double elapsed) {
    const double span = longest_span(program);
    return !program->has_mpi && !most_threads(program) &&
           !g_array_index(program->ranks, struct profile_rank, 0).repetitions &&
           span < elapsed / 2 && elapsed - span > 0.25;
}

void profile_observe(const struct profiled_program *program, const struct keys *keys,
                     struct launch *launch) {
    const uint64_t ranks_given = keys->ranks;
    const uint64_t threads_given = MAX(1, keys->threads);
    if (ranks_given > 1 && program->ranks->len != ranks_given) {
        add_note(launch, "the profiler saw %s with %u ranks, not %" PRIu64, program->name,
                 program->ranks->len, ranks_given);
        return;
    }
    if (keys->parallel & PARALLEL_RANKS && !program->has_mpi && !most_threads(program)) {
        add_note(launch,
                 "the profiler saw no call of MPI_Init; the program may be linked statically");
        return;
    }
    if (is_a_bystander(program, launch->elapsed)) {
        add_note(launch,
                 "the profiler saw only %s, for %s of %s; the program may be linked statically",
                 program->name, number_duration(longest_span(program)).text,
                 number_duration(launch->elapsed).text);
        return;
    }
    if (program->others)
        add_note(launch, "the launch ran %u parallel programs, and only the longest, %s, is shown",
                 program->others + 1, program->name);

    /* Many programs with ranks alone link a library that opens regions for one thread. */
    const uint64_t team = most_threads(program);
    const bool has_openmp = team > 1 || (team && keys->parallel & PARALLEL_THREADS);
    const struct profile profile = profile_of(program, team ? MAX(team, threads_given) : 1);
    observe_total(&profile, "profile_seconds", NULL, profile.span, launch);
    if (sees_threads(program, threads_given, launch))
        observe_workers(&profile, has_openmp, launch);
    if (program->has_mpi) {
        observe_ranks(&profile, launch);
        observe_sites(&profile, launch);
    }
    g_free(profile.shares);
}

/* ---- The stage ---- */

#define LIBRARY "libshoal-profile.so"

static void set(struct attempt *attempt, const char *name, const char *value) {
    g_ptr_array_add(attempt->wrappers, g_strconcat(name, "=", value, NULL));
}

/* Puts an item before those that the variable has. */
static void prepend(struct attempt *attempt, const char *name, const char *item) {
    const char *rest = g_environ_getenv(attempt->environment, name);
    g_autofree char *value = g_strjoin(":", item, rest && *rest ? rest : NULL, NULL);
    set(attempt, name, value);
}

/* The dynamic linker splits LD_PRELOAD at spaces, but not its search path. */
static bool preload(struct attempt *attempt, GError **error) {
    g_autofree char *beside = files_beside_program("../lib/shoal");
    g_autofree char *folder = g_canonicalize_filename(beside, NULL);
    g_autofree char *library = g_build_filename(folder, LIBRARY, NULL);
    if (!g_file_test(library, G_FILE_TEST_IS_REGULAR))
        return failure(error, "%s is missing; install Shoal again", library);
    if (strpbrk(folder, ":;"))
        return failure(error, "%s cannot be preloaded; move Shoal to a path without : or ;",
                       library);
    if (strchr(folder, ' '))
        prepend(attempt, "LD_LIBRARY_PATH", folder);
    prepend(attempt, "LD_PRELOAD", strchr(folder, ' ') ? LIBRARY : library);
    /* The library asks for this too, but a program's own defaults would overrule it. */
    prepend(attempt, "ASAN_OPTIONS", "verify_asan_link_order=0");
    return true;
}

/* The variables are set behind the launcher, which need not pass on its environment. */
static bool wrap_program(struct attempt *attempt, GError **error) {
    const struct point *point = attempt->point;
    g_ptr_array_add(attempt->wrappers, g_strdup("/usr/bin/env"));
    if (!preload(attempt, error) || !files_make_folder(attempt->invocation.output, error))
        return false;
    set(attempt, "SHOAL_PROFILE", attempt_scratch(attempt, "profile"));
    if (point->keys.ranks > 1)
        set(attempt, "SHOAL_PROFILE_RANKS", number_count(point->keys.ranks).text);
    /* No rank waits for another much longer than a whole launch takes. Rounds that are cut do not
     * tell how long that is. */
    enum { UNKNOWN_SECONDS = 600 };
    const double usual =
        fmax(point->spent / MAX(1, point->rounds),
             keys_has(&point->keys, &point->keys.stop_after) ? UNKNOWN_SECONDS : 0);
    set(attempt, "SHOAL_PROFILE_TIMEOUT", number_count((uint64_t)ceil(10 + 3 * usual)).text);

    /* env would take a program with = in its path for one more variable. */
    static const char *const shell[] = {"/bin/sh", "-c", "exec \"$0\" \"$@\""};
    for (size_t i = 0; i < G_N_ELEMENTS(shell) && strchr(attempt->invocation.words->pdata[0], '=');
         i++)
        g_ptr_array_add(attempt->wrappers, g_strdup(shell[i]));
    return true;
}

static bool read_profile(struct attempt *attempt, GError **error) {
    g_autoptr(ProfiledProgram) program =
        profile_file_read(attempt_scratch(attempt, "profile"), error);
    if (!program)
        return false;
    struct launch *launch = attempt->launch;
    profile_observe(program, &attempt->point->keys, launch);
    for (guint i = launch->observations->len; i-- > 0;)
        if (point_defines(attempt->point,
                          g_array_index(launch->observations, struct observation, i).metric))
            g_array_remove_index(launch->observations, i);
    return true;
}

const struct stage profile_stage = {.before = wrap_program, .after = read_profile};
