/* The lines of a journal. */
#include "common/results/journal.h"

#include <math.h>
#include <string.h>

#include "common/csv.h"
#include "common/error.h"
#include "common/files.h"
#include "common/number.h"

enum { HASH_LENGTH = 8 };

#define VALUE_PREFIX "@value."
#define WORD_PREFIX "@word."
#define READ_PREFIX "@read."
#define KEY_PREFIX "@key."

/* A launch's line starts with these. Then come its notes as name=value, its `named_fields`, the
 * keys that it served as @key.NAME=value, its extractions as @read.NAME=RULE [RESULT FAULT], @pass,
 * and its observations as @value.METRIC=number and
 * @word.NAME=text, each at the coordinates of the @at before it. An @name that is not known is
 * passed over. */
enum field {
    KIND,
    POINT,
    ATTEMPT,
    ROUND,
    ENDING,
    ELAPSED,
    CHECKSUM,
    FAULT,
    LOG,
    SECONDS,
    WORK,
    FIXED
};

static const char *const ending_names[] = {
    [ENDING_EXIT] = "exit",       [ENDING_SIGNAL] = "signal",       [ENDING_TIMEOUT] = "timeout",
    [ENDING_JOB] = "job-ended",   [ENDING_UNSTARTED] = "unstarted", [ENDING_FAILED] = "failed",
    [ENDING_SKIPPED] = "skipped", [ENDING_OUTRUN] = "outrun",       [ENDING_WON] = "won",
};

static const char *const result_names[] = {[EXTRACTION_FOUND] = "found",
                                           [EXTRACTION_MISSED] = "missed",
                                           [EXTRACTION_INVALID] = "invalid",
                                           [EXTRACTION_CUT] = "cut",
                                           [EXTRACTION_UNKEPT] = "unkept"};

/* One that is unset or has its default is left out. */
static const struct option_spec named_fields[] = {
    {"@kind", OPTION_CHOICE, .choices = "round|profile", .fallback = "round",
     .field = FIELD(struct launch, kind)},
    {"@code", .fallback = "0", .field = FIELD(struct launch, code)},
    {"@rejected", .fallback = "no", .field = FIELD(struct launch, was_rejected)},
    {"@started", .field = FIELD(struct launch, started)},
    {"@launcher", .field = FIELD(struct launch, launcher)},
    {"@compiler", .field = FIELD(struct launch, compiler)},
    {"@flags", .field = FIELD(struct launch, flags)},
    {"@manifest", .field = FIELD(struct launch, manifest)},
    {"@source", .field = FIELD(struct launch, source)},
    {"@source_digest", .field = FIELD(struct launch, source_digest)},
    {"@replaces", .field = FIELD(struct launch, replaces)},
    {"@evidence_offset", .fallback = "0", .field = FIELD(struct launch, evidence_offset)},
    {"@evidence_length", .fallback = "0", .field = FIELD(struct launch, evidence_length)},
    {"@wall", .field = FIELD(struct launch, wall)},
    {"@spare", .fallback = "0", .field = FIELD(struct launch, spare)},
    {"@own_cpu", .fallback = "0", .field = FIELD(struct launch, own_cpu)},
    {"@other_work", .field = FIELD(struct launch, other_work)},
    {"@run", .field = FIELD(struct launch, run)},
    {0},
};

static char *hash_of(const char *line, size_t length) {
    return g_compute_checksum_for_string(G_CHECKSUM_MD5, line, (gssize)length);
}

static void add_line(GString *out, GString *row) {
    g_string_truncate(row, row->len - 1);
    g_strdelimit(row->str, "\r\n", ' ');
    g_autofree char *hash = hash_of(row->str, row->len);
    g_string_append_printf(out, "%.*s,%s\n", HASH_LENGTH, hash, row->str);
}

void journal_format_run(GString *out, const struct run *run) {
    g_autoptr(GString) row = g_string_new("run,");
    g_autoptr(Record) fields = run_to_record(run);
    csv_add_record(row, fields);
    add_line(out, row);
}

/* Times, then work, each parted by spaces. Work that stays the same is written once. */
static void add_repetitions(GString *row, const GArray *repetitions) {
    const struct repetition *all = (const struct repetition *)repetitions->data;
    guint works = repetitions->len && !isnan(all[0].work);
    for (guint i = 0; i < repetitions->len; i++) {
        g_string_append_printf(row, i ? " %s" : "%s", number_real(all[i].seconds).text);
        if (works && all[i].work != all[0].work)
            works = repetitions->len;
    }
    g_string_append_c(row, ',');
    for (guint i = 0; i < works; i++)
        g_string_append_printf(row, i ? " %s" : "%s", number_real(all[i].work).text);
    g_string_append_c(row, ',');
}

static void add_named(GString *row, const char *prefix, const char *name, const char *value) {
    g_autofree char *field = g_strconcat(prefix, name, "=", value, NULL);
    csv_add(row, field);
}

static void move_to(GString *row, const char **at, const char *next) {
    if (next != *at)
        csv_add_named(row, "@at", next ? next : "");
    *at = next;
}

static void add_observations(GString *row, const struct launch *launch) {
    const char *at = NULL;
    for (guint i = 0; i < launch->observations->len; i++) {
        const struct observation *each =
            &g_array_index(launch->observations, struct observation, i);
        if (each->is_derived)
            continue;
        move_to(row, &at, each->at);
        add_named(row, VALUE_PREFIX, each->metric, number_real(each->value).text);
    }
    for (guint i = 0; i < launch->words->len; i++) {
        const struct word *word = &g_array_index(launch->words, struct word, i);
        move_to(row, &at, word->at);
        add_named(row, WORD_PREFIX, word->name, word->text);
    }
}

void journal_format_launch(GString *out, const struct point *point, const struct launch *launch) {
    g_autoptr(GString) row = g_string_new("launch,");
    csv_add(row, point->id);
    csv_add_count(row, launch->attempt);
    csv_add_count(row, launch->round);
    csv_add(row, ending_names[launch->ending]);
    csv_add_real(row, launch->elapsed);
    csv_add(row, launch->checksum);
    csv_add(row, launch->fault);
    csv_add(row, launch->log);
    add_repetitions(row, launch->repetitions);
    csv_add_record(row, launch->notes);
    for (const struct option_spec *spec = named_fields; spec->name; spec++) {
        const char *text = option_load(spec, launch);
        if (text && g_strcmp0(text, spec->fallback) != 0)
            csv_add_named(row, spec->name, text);
    }
    for (size_t i = 0; i < record_size(launch->served); i++)
        add_named(row, KEY_PREFIX, record_name_at(launch->served, i),
                  record_value_at(launch->served, i));
    for (guint i = 0; i < launch->extractions->len; i++) {
        const struct extraction *each = &g_array_index(launch->extractions, struct extraction, i);
        g_autofree char *text = g_strjoin(
            " ", each->rule, each->fault ? result_names[each->result] : NULL, each->fault, NULL);
        add_named(row, READ_PREFIX, each->name, text);
    }
    csv_add_named(row, "@pass", number_count(launch->pass).text);
    add_observations(row, launch);
    add_line(out, row);
}

char *journal_point_of(const char *line) {
    static const char kind[] = ",launch,";
    return strnlen(line, HASH_LENGTH) == HASH_LENGTH && g_str_has_prefix(line + HASH_LENGTH, kind)
               ? g_strndup(line + HASH_LENGTH + strlen(kind), POINT_ID_SIZE - 1)
               : NULL;
}

static void read_repetitions(GArray *repetitions, const char *seconds, const char *work) {
    struct repetition repetition = {.work = NAN};
    for (char *end = NULL;; seconds = end) {
        if (*work) {
            repetition.work = g_ascii_strtod(work, &end);
            work = end;
        }
        repetition.seconds = g_ascii_strtod(seconds, &end);
        if (end == seconds)
            return;
        g_array_append_val(repetitions, repetition);
    }
}

static char *text_or_null(const char *field) {
    return *field ? g_strdup(field) : NULL;
}

static void read_observations(const char *const *fields, size_t count, struct launch *launch) {
    const char *at = NULL;
    for (size_t i = 0; i < count; i++) {
        const char *equals = strrchr(fields[i], '=');
        if (g_str_has_prefix(fields[i], "@at=")) {
            at = coordinates_from_text(fields[i] + strlen("@at="));
        } else if (g_str_has_prefix(fields[i], VALUE_PREFIX) && equals) {
            const char *start = fields[i] + strlen(VALUE_PREFIX);
            g_autofree char *metric = g_strndup(start, (size_t)(equals - start));
            launch_observe(launch, metric, at, g_ascii_strtod(equals + 1, NULL));
        } else if (g_str_has_prefix(fields[i], WORD_PREFIX) && equals) {
            g_auto(GStrv) parts = g_strsplit(fields[i] + strlen(WORD_PREFIX), "=", 2);
            const struct word word = {g_intern_string(parts[0]), at, g_intern_string(parts[1])};
            g_array_append_val(launch->words, word);
        }
    }
}

static void read_extraction(const char *name, const char *text, struct launch *launch) {
    g_auto(GStrv) parts = g_strsplit(text, " ", 3);
    struct extraction extraction = {g_intern_string(name), g_intern_string(*parts ? *parts : ""),
                                    .result = EXTRACTION_FOUND};
    if (g_strv_length(parts) == 3) {
        while (extraction.result < EXTRACTION_UNKEPT &&
               !g_str_equal(parts[1], result_names[extraction.result]))
            extraction.result++;
        extraction.fault = g_intern_string(parts[2]);
    }
    g_array_append_val(launch->extractions, extraction);
}

/* Formats 1 and 2 hold a launch's status in place of its ending. */
static bool read_ending(const char *word, enum ending *ending) {
    const char *name = g_str_equal(word, "ok")        ? ending_names[ENDING_EXIT]
                       : g_str_equal(word, "pending") ? ending_names[ENDING_JOB]
                                                      : word;
    for (*ending = 0; *ending < G_N_ELEMENTS(ending_names); ++*ending)
        if (g_str_equal(name, ending_names[*ending]))
            return true;
    return false;
}

/* Format 1 took the wall time of all that it started: the program, and any launcher and binding. A
 * serial program had neither, unless srun had to take it from a login node to its job. Under LIKWID
 * the time was the program's own. */
static bool was_timed_with_launcher(const struct point *point, const struct run *run) {
    const struct keys *keys = &point->keys;
    const bool may_be_remote = run->job && !run->batch_of && !run->launcher_setting;
    return keys->command && !keys_member(keys, FAMILY_EXTRACT, METRIC_TIME) && !keys->counters &&
           (keys->parallel != PARALLEL_SERIAL || may_be_remote);
}

/* What formats 1 and 2 say in other words, of a launch that is ok there or skipped. The keys that
 * it served have a bare @, and format 2 has @clock where it did not go on with the old one. */
static void read_older_fields(const struct point *point, const struct run *run,
                              const struct record *named, struct launch *launch) {
    if (record_get(named, "@search"))
        read_ending(record_get(named, "@search"), &launch->ending);
    if (record_flag(named, "@profile"))
        launch->kind = LAUNCH_PROFILE;
    launch->has_old_clock = launch->repetitions->len && !record_get(named, "@clock") &&
                            was_timed_with_launcher(point, run);
    for (size_t i = 0; i < record_size(named); i++) {
        const char *name = record_name_at(named, i);
        if (*name == '@' &&
            (point_is_on_demand(point, name + 1) || family_member(FAMILY_UNIT, name + 1)))
            record_set(launch->served, name + 1, record_value_at(named, i));
    }
}

/* Format 1 has no @pass, and its observations stand among its notes. Format 2 has @run last. */
static void read_named(const struct point *point, const struct run *run, const struct csv_row *row,
                       struct launch *launch) {
    size_t pass = FIXED;
    while (pass < row->count && !g_str_has_prefix(row->fields[pass], "@pass="))
        pass++;
    const bool is_format_1 = pass == row->count;
    g_autoptr(Record) named =
        csv_row_record(&(struct csv_row){row->fields, pass, row->line}, FIXED);
    options_fill(named_fields, named, launch);
    for (size_t i = 0; i < record_size(named); i++) {
        const char *name = record_name_at(named, i), *value = record_value_at(named, i);
        if (g_str_has_prefix(name, KEY_PREFIX))
            record_set(launch->served, name + strlen(KEY_PREFIX), value);
        else if (g_str_has_prefix(name, READ_PREFIX))
            read_extraction(name + strlen(READ_PREFIX), value, launch);
        else if (*name != '@' && is_format_1)
            point_read_column(point, launch, name, value);
        else if (*name != '@')
            record_set(launch->notes, name, value);
    }
    if (g_str_equal(row->fields[ENDING], "ok") || launch->ending == ENDING_SKIPPED)
        read_older_fields(point, run, named, launch);
    if (is_format_1)
        return;
    const char *last = row->fields[row->count - 1];
    if (g_str_has_prefix(last, "@run="))
        launch->run = g_intern_string(last + strlen("@run="));
    launch->pass = (uint32_t)g_ascii_strtoull(row->fields[pass] + strlen("@pass="), NULL, 10);
    read_observations(row->fields + pass, row->count - pass, launch);
}

static struct run *read_run(const struct csv_row *row) {
    g_autoptr(Record) fields = csv_row_record(row, 1);
    struct run *run = g_new0(struct run, 1);
    run_read(run, fields);
    return run;
}

struct journal_reader {
    GHashTable *by_id;
    GPtrArray *runs;
    GHashTable *seen;  /* the hash of each line so far -> its run */
    GHashTable *apart; /* takes the launches in place of their points; or NULL */
    struct run *run;   /* of this journal */
};

static char *name_of_launch(const struct point *point, const struct launch *launch) {
    return g_strdup_printf("%s %s %u", point->id, launch->run ? launch->run : "", launch->attempt);
}

static bool read_launch(const struct journal_reader *reader, const struct csv_row *row) {
    const struct run *run = reader->run ? reader->run : &(struct run){0};
    enum ending ending = ENDING_EXIT;
    if (row->count < FIXED || !read_ending(row->fields[ENDING], &ending))
        return false;
    /* A point that we do not know was planned after we read the plan. */
    struct point *point = g_hash_table_lookup(reader->by_id, row->fields[POINT]);
    if (!point)
        return true;
    struct launch *launch =
        launch_create((uint32_t)g_ascii_strtoull(row->fields[ROUND], NULL, 10), STATUS_OK);
    launch->ending = ending;
    launch->attempt = (uint32_t)g_ascii_strtoull(row->fields[ATTEMPT], NULL, 10);
    launch->elapsed = g_ascii_strtod(row->fields[ELAPSED], NULL);
    launch->checksum = text_or_null(row->fields[CHECKSUM]);
    launch->fault = text_or_null(row->fields[FAULT]);
    launch->log = text_or_null(row->fields[LOG]);
    read_repetitions(launch->repetitions, row->fields[SECONDS], row->fields[WORK]);
    read_named(point, run, row, launch);
    if (!point_runs_users_program(point)) {
        launch->compiler = run->compiler;
        launch->flags = run->flags;
    }
    if (reader->apart)
        g_hash_table_insert(reader->apart, name_of_launch(point, launch), launch);
    else
        g_ptr_array_add(point->launches, launch);
    return true;
}

/* No two launches have the same line, as each names its run and its attempt. */
static bool read_line(struct journal_reader *reader, const char *line, size_t length) {
    length -= length && line[length - 1] == '\r';
    if (length <= HASH_LENGTH + 1)
        return false;
    const char *rest = line + HASH_LENGTH + 1;
    length -= HASH_LENGTH + 1;
    g_autofree char *hash = hash_of(rest, length);
    g_autoptr(CsvReader) csv = csv_reader_create("", rest, length, ',');
    struct csv_row row;
    if (memcmp(hash, line, HASH_LENGTH) != 0 || !csv_read(csv, &row, NULL))
        return false;
    gpointer known = NULL;
    const bool is_run = strcmp(row.fields[KIND], "run") == 0;
    const bool is_copy = g_hash_table_lookup_extended(reader->seen, hash, NULL, &known);
    if (is_run)
        reader->run = is_copy ? known : read_run(&row);
    if (is_copy)
        return true;
    g_hash_table_insert(reader->seen, g_steal_pointer(&hash), reader->run);
    if (is_run)
        g_ptr_array_add(reader->runs, reader->run);
    return is_run || read_launch(reader, &row);
}

static bool read_file(struct journal_reader reader, const char *path, GError **error) {
    g_autofree char *text = NULL;
    gsize length = 0;
    if (!g_file_get_contents(path, &text, &length, error))
        return false;
    size_t number = 1;
    for (const char *line = text, *end = NULL;
         (end = memchr(line, '\n', length - (size_t)(line - text))); line = end + 1, number++)
        if (!read_line(&reader, line, (size_t)(end - line)) && !reader.apart)
            message("%s:%zu: this line is damaged; its launch counts as missing", path, number);
    return true;
}

bool journals_read(const char *folder, GHashTable *by_id, GPtrArray *runs, GError **error) {
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) paths = files_list(folder, ".csv", error);
    for (guint i = 0; paths && i < paths->len; i++) {
        /* Hidden files are what rsync and macOS leave behind. */
        const bool is_hidden = strrchr(paths->pdata[i], '/')[1] == '.';
        if (!is_hidden &&
            !read_file((struct journal_reader){by_id, runs, .seen = seen}, paths->pdata[i], error))
            return false;
    }
    return paths;
}

GHashTable *journal_read_apart(const char *path, GHashTable *by_id) {
    GHashTable *apart =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)launch_destroy);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func(g_free);
    read_file((struct journal_reader){by_id, runs, seen, .apart = apart}, path, NULL);
    return apart;
}

struct launch *journal_take_twin(GHashTable *apart, const struct point *point,
                                 const struct launch *launch) {
    g_autofree char *name = name_of_launch(point, launch);
    g_autofree gpointer key = NULL;
    gpointer twin = NULL;
    g_hash_table_steal_extended(apart, name, &key, &twin);
    return twin;
}
