/* One typed table in every format. */
#include "common/table/writers.h"

static void assert_written(const struct table *table, enum table_format format,
                           const char *expected) {
    g_autoptr(GString) out = g_string_new(NULL);
    table_write(table, format, out);
    g_assert_cmpstr(out->str, ==, expected);
}

static void people_and_machines_get_their_columns(void) {
    g_autoptr(Table) table = table_create(NULL, NULL);
    table_add_columns(table, (const struct table_column[]){{.name = "key", .heading = "point"},
                                                           {"median", "time", "low", "high", "95%"},
                                                           {.name = "samples"},
                                                           {.name = "unused", .heading = "unused"},
                                                           {.heading = "note"},
                                                           {0}});
    table_add_text(table, "a");
    table_add(table, cell_estimate(CELL_QUANTITY, (struct estimate){0.0012345, 0.001, 0.002}, "s"));
    table_add(table, cell_count(6));
    table_add(table, cell_real(NAN));
    table_add_text(table, "slow");
    assert_written(table, TABLE_CSV,
                   "key,median,low,high,samples,unused\na,0.0012345,0.001,0.002,6,\n");
    assert_written(table, TABLE_TEXT,
                   "point     time           95%  note\na      1.23 ms  1.00–2.00 ms  slow\n");
    assert_written(table, TABLE_MARKDOWN,
                   "| point | time | 95% | note |\n|---|--:|--:|---|\n"
                   "| a | 1.23 ms | 1.00–2.00 ms | slow |\n");
}

static void intervals_can_be_read(void) {
    static const struct {
        struct estimate seconds;
        const char *text;
    } cases[] = {{{762e-6, 316e-6, 0.328}, "316 µs–328 ms"},
                 {{900, 899.6, 900.4}, "899–901 s"},
                 {{2, 2, 2}, "2.00 s"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const struct cell cell = cell_estimate(CELL_QUANTITY, cases[i].seconds, "s");
        g_autofree char *text = cell_interval_to_text(&cell);
        g_assert_cmpstr(text, ==, cases[i].text);
    }
}

static void each_kind_has_both_forms(void) {
    const struct {
        struct cell cell;
        const char *csv, *text;
    } cases[] = {
        {cell_flag(false), "no", "no"},
        {cell_count(UINT64_MAX), "18446744073709551615", "18446744073709551615"},
        {cell_real(12.0123), "12.0123", "12.0"},
        {cell_number(CELL_WHOLE, 20.6), "20.6", "21"},
        {cell_quantity(12, "GFLOP/s"), "12", "12.0 GFLOP/s"},
        {cell_quantity(717524, "atom steps/s"), "717524", "718k atom steps/s"},
        {cell_number(CELL_PREFIXED, 26.5e6), "26500000", "26.5M"},
        {cell_number(CELL_DURATION, 750), "750", "12.5 min"},
        {cell_number(CELL_BYTES, 3072), "3072", "3.00 KiB"},
        {cell_share(0.075), "0.075", "7.5%"},
        {cell_number(CELL_RATIO, 1.02512), "1.02512", "1.025"},
        {cell_number(CELL_EXPONENT, -1.984), "-1.984", "-1.98"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Table) table = table_create(NULL, NULL);
        g_autofree char *csv = g_strdup_printf("x\n%s\n", cases[i].csv);
        g_autofree char *text = cell_to_text(&cases[i].cell);
        table_add_column(table, "x", "x");
        table_add(table, cases[i].cell);
        assert_written(table, TABLE_CSV, csv);
        g_assert_cmpstr(text, ==, cases[i].text);
    }
}

static void text_stays_text(void) {
    static const char *const expected[] = {
        [TABLE_CSV] = "\"'=<b>|$x,\"\"\n\"",
        [TABLE_JSON] = "\"=<b>|$x,\\\"\\u000a\"",
        [TABLE_TEXT] = "=<b>|$x,\"\\n",
        [TABLE_MARKDOWN] = "=&lt;b&gt;\\|\\$x,\"\\\\n",
        [TABLE_LATEX] = ("=\\textless{}b\\textgreater{}\\textbar{}\\$x,\\texttt{\\char34}"
                         "\\textbackslash{}n"),
        [TABLE_HTML] = "=&lt;b&gt;|$x,&quot;\\n",
    };
    g_autoptr(Table) table = table_create(NULL, NULL);
    table_add_column(table, "=<b>|$x,\"\n", "=<b>|$x,\"\n");
    table_add_text(table, "=<b>|$x,\"\n");
    for (enum table_format format = 0; format < G_N_ELEMENTS(expected); format++) {
        g_autoptr(GString) out = g_string_new(NULL);
        table_write(table, format, out);
        g_assert_cmpuint(g_string_replace(out, expected[format], "", 0), ==, 2);
    }
}

static void a_flushed_table_holds_no_rows(void) {
    g_autoptr(Table) table = table_create(NULL, NULL);
    g_autoptr(GString) out = g_string_new(NULL);
    table_add_column(table, "name", NULL);
    for (int row = 0; row < 3; row++) {
        table_add_printf(table, "row %d", row);
        table_flush_csv(table, out);
        g_assert_cmpuint(table_rows(table), ==, 0);
    }
    g_assert_cmpstr(out->str, ==, "name\nrow 0\nrow 1\nrow 2\n");
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/table/columns", people_and_machines_get_their_columns);
    g_test_add_func("/table/kinds", each_kind_has_both_forms);
    g_test_add_func("/table/intervals", intervals_can_be_read);
    g_test_add_func("/table/text", text_stays_text);
    g_test_add_func("/table/flush", a_flushed_table_holds_no_rows);
    return g_test_run();
}
