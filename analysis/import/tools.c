/* The tables of other tools. Each is known by its header, and says what its columns are in the
 * usual names of headings.c. */
#include "analysis/import/formats.h"
#include "common/order.h"

static bool cell_matches(const struct sheet *sheet, const char *name, const char *pattern) {
    const struct field *field = sheet_field(sheet, name);
    return field && field_is_free(sheet, field) && has_match(pattern, field->next);
}

/* ---- Their rows ---- */

/* A step is 7.batch or 7.0, and its id may be cut off with a +. Jobs with different names solve
 * different problems, unless they are numbered, as run_32 and run_64 are. */
static bool take_job(struct sheet *sheet) {
    const char *id = sheet_field(sheet, "jobid") ? "jobid" : "jobidraw";
    if (sheet_field(sheet, id)
            ? cell_matches(sheet, id, "\\.(\\d+|batch|extern|interactive) *$|\\+ *$")
            : cell_matches(sheet, "jobname", "^ *(batch|extern) *$"))
        return false;
    struct field *name = sheet_field(sheet, "jobname");
    if (name && sheet->rows) {
        g_autofree char *own = trimmed(name->next), *first = trimmed(field_text(name, 0));
        name->is_key |= !names_are_numbered_alike(own, first);
    }
    return true;
}

static bool take_score(struct sheet *sheet) {
    sheet->is_per_thread = true;
    return !cell_matches(sheet, "variant", ":");
}

/* "Stream %size=64 %tasks=2 /52e1ce98 @system+gnu" is a test and its parameters. */
static bool take_test(struct sheet *sheet) {
    if (has_match("^ *(None|null)? *$", sheet->measure->next))
        return false;
    const struct field *test = sheet_field(sheet, "test");
    g_auto(GStrv) parts = g_regex_split_simple(" %| /\\w{8}\\b.*", test ? test->next : "", 0, 0);
    for (guint i = 0; parts[i]; i++) {
        char *value = parts[i];
        const char *name = i ? strsep(&value, "=") : "test";
        if (value)
            sheet_put(sheet, name, value)->is_setting = true;
    }
    return true;
}

/* ---- Their columns ---- */

/* The first rule that matches counts. UNIT is, for x_value, the first cell under x_unit. */
static const struct tool tools[] = {
    {"sacct", "^(?=.*,Job(ID|IDRaw|Name),).*,(Elapsed(Raw)?|AllocCPUS),", take_job, "of job steps",
     .rules = {{"ElapsedRaw", "\\0 (s)"},
               {"Submit(Line)?|Eligible|Start|End|NodeList|WorkDir|Priority|Planned|Reserved|"
                "Suspended|(Timelimit|CPUTime|ConsumedEnergy)(Raw)?|(Total|User|System)CPU|"
                "(Max|Ave|Min|Req)(RSS|VMSize|Pages|Disk|CPU|Mem|Nodes)[a-z]*|[a-z]*TRES[a-z]*",
                ""}}},
    {"JMH", "^(?=.*,Benchmark,)(?=.*,Mode,).*,Score Error", take_score, "of secondary results",
     .rules = {{"Benchmark", "variant"},
               {"Score", "time"},
               {"Unit", "time_unit"},
               {"(?|(Mode)|Param: (.*))", PARAMETER "\\1"},
               {"Samples|Score Error.*", ""}}},
    {"ReFrame", "^(?=.*,job_completion_time,).*_value,", take_test, "without a value",
     .rules = {{"perf_value", "time"},
               {"perf_unit", "time_unit"},
               {"perf_(var)", PARAMETER "\\1"},
               {"(.*)_value", TIMINGS_METRIC "\\1 (UNIT)"},
               {"(display_)?name|info", "test"},
               {"num_tasks_per_node", "ranks_per_node"},
               {"(?!(system|partition|environ|modules|spack_spec|.*_unit)$)"
                "(?!num_(tasks|nodes|cpus_per_task|gpus_per_node)$).*",
                ""}}},
    {"hyperfine", "^,command,(mean,stddev,median,|.*time_wall_clock_median,)",
     .rules = {{"median", "\\0 (s)"},
               {"(?!parameter_)(.*)_median", TIMINGS_METRIC "\\1 (UNIT)"},
               {"(?!parameter_).*_(unit|mean|stddev|min|max|iqr)", ""}}},
    {"Google Benchmark", "^,name,iterations,real_time,",
     .rules = {{"(?!(name|real_time|time_unit|label|error_.*)$).*", TIMINGS_METRIC "\\0"}}},
    {"MDBenchmark", ",module,nodes,(ns/day|performance),", /* its time is the job's limit */
     .rules = {{"performance", "ns/day"}, {"time|run time.*", ""}}},
};

const struct tool *tool_find(const struct csv_row *header) {
    g_autoptr(GString) cells = g_string_new(",");
    for (size_t i = 0; i < header->count; i++)
        g_string_append_printf(cells, "%s,", header->fields[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(tools); i++)
        if (has_match(tools[i].signature, cells->str))
            return &tools[i];
    return NULL;
}

char *tool_heading(const struct tool *tool, const struct csv_row *header, size_t place,
                   const GPtrArray *first) {
    g_autofree char *cell = trimmed(header->fields[place]);
    const char *unit = "", *ending = strrchr(cell, '_');
    for (size_t i = 0; ending && i < MIN(header->count, first->len); i++)
        if (strncmp(header->fields[i], cell, (size_t)(ending - cell)) == 0 &&
            has_match("^_unit$", header->fields[i] + (ending - cell)))
            unit = first->pdata[i];
    for (size_t i = 0; i < G_N_ELEMENTS(tool->rules) && tool->rules[i][0]; i++) {
        g_autofree char *whole = g_strdup_printf("^(?:%s)$", tool->rules[i][0]);
        g_autoptr(GRegex) regex = g_regex_new(whole, G_REGEX_CASELESS, 0, NULL);
        g_autoptr(GString) name = g_string_new(tool->rules[i][1]);
        g_string_replace(name, "UNIT", unit, 1);
        if (g_regex_match(regex, cell, 0, NULL))
            return g_regex_replace(regex, cell, -1, 0, name->str, 0, NULL);
    }
    return NULL;
}

/* Without --parsable, only the dashes below the header show where an empty cell is. */
void sacct_part_cells(char *text) {
    g_autofree char *head = g_utf8_substring(text, 0, g_utf8_strlen(text, 4096));
    g_auto(GStrv) parts =
        g_regex_split_simple("\\bJob(?:ID|Name)[\\w ]*\\R((?:-+ )+-*) *\\R", head, 0, 0);
    const size_t width = parts[0] && parts[1] ? strlen(parts[1]) : 0;
    for (size_t i = 0, column = 0; width && text[i]; i++) {
        if (column < width && parts[1][column] == ' ' && text[i] == ' ')
            text[i] = '|';
        column = strchr("\r\n", text[i]) ? 0 : column + 1;
    }
}

/* ---- The Intel MPI Benchmarks, which print a table for each benchmark and process count ---- */

bool imb_is(const char *text, G_GNUC_UNUSED const struct import_options *options) {
    return strstr(text, "# Benchmarking ") && strstr(text, "#repetitions");
}

static void put_results(struct sheet *sheet, char *const *headings, char *const *cells) {
    const bool is_whole = g_strv_length((char **)cells) == g_strv_length((char **)headings);
    sheet_put(sheet, "status", is_whole ? "ok" : "failed"); /* such as "8 out-of-mem." */
    for (guint i = 0; headings[i] && (is_whole || i == 0); i++) {
        g_autofree char *metric = g_strconcat(TIMINGS_METRIC, headings[i], NULL);
        const bool is_time = has_match("^t(_avg|_ovrl)?\\[usec]", headings[i]);
        if (g_str_equal(headings[i], "#bytes"))
            sheet_put(sheet, "size", cells[i]);
        else if (*headings[i] != '#')
            sheet_put(sheet, is_time ? "time (us)" : metric, cells[i]);
    }
}

bool imb_read(struct sheet *sheet, char *text, GError **error) {
    char name[64] = "", processes[16] = "", mode[64] = "";
    g_auto(GStrv) headings = NULL;
    size_t number = 0;
    sheet->reader = csv_reader_take(sheet->path, text, strlen(text), ' ');
    sheet->has_gaps = true; /* some benchmarks give only a rate */
    while (csv_peek(sheet->reader)) {
        const char *line = g_strstrip(csv_read_line(sheet->reader, &number));
        g_auto(GStrv) cells = g_regex_split_simple("\\s+", line, 0, 0);
        if (sscanf(line, "# Benchmarking %63[!-~]", name) == 1)
            *processes = *mode = '\0';
        sscanf(line, "# #processes = %15[0-9]", processes);
        sscanf(line, strstr(line, " groups of ") ? "# ( %63[0-9a-z ]" : "# MODE: %63[!-~]", mode);
        if (!*line || *line == '#') {
            g_strfreev(headings);
            headings = strstr(line, "#repetitions") ? g_steal_pointer(&cells) : NULL;
        } else if (headings && g_ascii_isdigit(*line)) {
            sheet_put(sheet, "experiment", name);
            sheet_put(sheet, "processes", processes);
            sheet_put(sheet, "mode", mode)->is_key = true;
            put_results(sheet, headings, cells);
            if (!sheet_add_row(sheet, number, error))
                return false;
        }
    }
    return measure_take_best(sheet, number, error);
}
