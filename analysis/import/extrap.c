/* Extra-P's text: its PARAMETERs and POINTS, then for each REGION and METRIC a line of DATA with
 * the samples of each point. */
#include "analysis/import/formats.h"
#include "common/error.h"
#include "common/number.h"
#include "common/text.h"

struct extrap_reading {
    struct sheet *sheet;
    size_t line;
    GPtrArray *parameters, *coordinates; /* the latter point by point */
    const char *region, *metric;
    guint point; /* of the next DATA */
};

bool extrap_is(const char *text, G_GNUC_UNUSED const struct import_options *options) {
    return g_regex_match_simple("^(\\s|#.*)*+PARAMETER[ \t]", text, G_REGEX_RAW, 0) &&
           strstr(text, "POINTS");
}

static void add_words(GPtrArray *words, char *text) {
    char *rest = NULL;
    for (char *word = strtok_r(text, " \t()", &rest); word; word = strtok_r(NULL, " \t()", &rest))
        g_ptr_array_add(words, word);
}

static bool read_data(struct extrap_reading *reading, char *text, GError **error) {
    struct sheet *sheet = reading->sheet;
    const guint width = reading->parameters->len;
    if (!width || reading->coordinates->len % width)
        return bad_input(error, "%s:%zu: the POINTS above need a value for each of %u parameters",
                         sheet->path, reading->line, width);
    const guint points = reading->coordinates->len / width;
    if (reading->point >= points)
        return bad_input(error, "%s:%zu: there are more lines of DATA than the %u POINTS",
                         sheet->path, reading->line, points);
    g_autoptr(GPtrArray) samples = g_ptr_array_new();
    g_autofree char *heading = g_strconcat(TIMINGS_METRIC, reading->metric, NULL);
    add_words(samples, text);
    for (guint i = 0; i < samples->len; i++) {
        double value = 0;
        g_autofree char *shown = text_shortened(samples->pdata[i], 60);
        if (!number_parse_real(samples->pdata[i], &value))
            return bad_input(error, "%s:%zu: \"%s\" is not a number", sheet->path, reading->line,
                             shown);
        sheet_put(sheet, "region", reading->region)->is_key = true;
        for (guint p = 0; p < width; p++)
            sheet_put(sheet, reading->parameters->pdata[p],
                      reading->coordinates->pdata[(reading->point * width) + p])
                ->is_key = true;
        sheet_put(sheet, heading, samples->pdata[i]);
        if (!sheet_add_row(sheet, reading->line, error))
            return false;
    }
    reading->point++;
    return true;
}

static bool end_data(struct extrap_reading *reading, GError **error) {
    const guint count = reading->point;
    const guint points = reading->coordinates->len / MAX(reading->parameters->len, 1);
    reading->point = 0;
    return count == 0 || count == points ||
           bad_input(error, "%s:%zu: %u POINTS need as many lines of DATA, but %u stand above",
                     reading->sheet->path, reading->line, points, count);
}

static bool read_line(struct extrap_reading *reading, char *line, GError **error) {
    char *rest = g_strstrip(line);
    const char *word = strsep(&rest, " \t");
    rest = rest ? g_strchug(rest) : line + strlen(line);
    if (!*word || *word == '#')
        return true;
    if (g_str_equal(word, "DATA"))
        return read_data(reading, rest, error);
    if (!end_data(reading, error))
        return false;
    if (g_str_equal(word, "PARAMETER"))
        add_words(reading->parameters, rest);
    else if (g_str_equal(word, "POINTS"))
        add_words(reading->coordinates, rest);
    else if (g_str_equal(word, "REGION"))
        reading->region = rest;
    else if (g_str_equal(word, "METRIC") && *rest)
        reading->metric = rest;
    else
        return bad_input(error, "%s:%zu: expected PARAMETER, POINTS, REGION, METRIC NAME or DATA",
                         reading->sheet->path, reading->line);
    return true;
}

bool extrap_read(struct sheet *sheet, char *text, GError **error) {
    g_autoptr(GPtrArray) parameters = g_ptr_array_new(), coordinates = g_ptr_array_new();
    struct extrap_reading reading = {sheet,           0, parameters, coordinates, .region = "",
                                     .metric = "time"};
    sheet->reader = csv_reader_take(sheet->path, text, strlen(text), ' ');
    sheet->has_gaps = true; /* a row holds one metric */
    while (csv_peek(sheet->reader))
        if (!read_line(&reading, csv_read_line(sheet->reader, &reading.line), error))
            return false;
    return end_data(&reading, error) &&
           (sheet->rows ||
            bad_input(error, "%s:%zu: there is no DATA", sheet->path, reading.line)) &&
           measure_take_best(sheet, reading.line, error);
}
