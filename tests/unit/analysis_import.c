/* Anyone's CSV: each way of saving a table gives the same summary, or a refusal with its place. */
#include "common/error.h"
#include "common/model/checksums.h"
#include "tests/support/studies.h"

static void assert_same(const char *csv, const char *clean, const struct import_options *options) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Study) study = study_try(csv, options, &error), reference = study_of(clean);
    if (error)
        g_test_message("%s", csv);
    g_assert_no_error(error);
    g_autofree char *summary = summary_of(study), *expected = summary_of(reference);
    g_assert_cmpstr(summary, ==, expected);
}

static void spellings_of_one_table(void) {
    static const char *const forms[] = {
        "size;seconds\n1000;0,5\n2000;1234,5\n",
        "size;seconds\n1000;5.000e-01\n2000;1234,5\n",
        "size;seconds\n1.000;5,0E-01\n2.000;1.234,5\n",
        "size;seconds\n1\u202F000;,5\n2\u00A0000;1 234,50\n",
        "size,seconds\n\"1,000\",.5\n\"2,000\",\"1,234.5\"\n",
        "size,seconds\n1000,\"0,5\"\n2000,\"1234,5\"\n",
        "size\tseconds\r\n1k\t500 ms\r\n2e3\t1'234.5s",
        "sep=;\rSize;Seconds (s);;\r1000.0;0.5;;\r;;;\r2000;1234.5;;\r",
        "\"Timings\" in seconds\nseconds,again\n\nsize,seconds\n1000,0.5\n2000,1234.5\n",
        "# size, seconds\n 1000 , 0.5 \n# warm\n2000,1234.5\n",
        "```csv\nsize,time,notes\n1000,0.5,\"a\nb\"\n#1000,9,\n2000,20:34.5,\n```\n",
        ",size,seconds\n0,1000,0.5\n1,2000,1234.5\n",
        "size,seconds [ms]\n1000,500\n2000,1234500\n",
        "size,seconds\n1000,0.5\nseconds,size\n1234.5,2000\n",
        "run,size,seconds,date\n1,1000,0.5,1 May\n2,2000,1234.5,2 May\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++)
        assert_same(forms[i], "size,seconds\n1000,0.5\n2000,1234.5\n", NULL);
}

static void flags_settle_what_the_file_does_not(void) {
    const char *clean = "size,seconds\n1,1.25\n2,2.5\n";
    assert_same("N,Time_ms,seconds\n1,1250,x\n2,2500,y\n", clean,
                &(struct import_options){
                    .columns = (char *[]){(char *)"seconds=time_ms", (char *)"size=n", NULL},
                    .ignored = (char *[]){(char *)"seconds", NULL}});
    assert_same("size\tseconds\n1\t1,250\n2\t2,500\n", clean,
                &(struct import_options){.decimal = ','});
    assert_same("size;seconds\n1;1.250\n2;2.500\n", clean,
                &(struct import_options){.decimal = '.'});
}

static void refusals_name_the_place(void) {
    static const char *const cases[][2] = {
        {"", "t.csv:1: the file is empty"},
        {"size,seconds\n", "t.csv:1: there are no rows"},
        {"\nsize,result\n1,2\n", "t.csv:2: which of the columns size and result hold the times?"},
        {"result\n1\n", "t.csv:1: which of the columns result hold"},
        {"JobID|Elapsed\n7.batch|0:01\n", "t.csv: it holds only rows of job steps"},
        {"name,value,unit\na,1,ms\nb,2,MB\n", "t.csv:3: unit is \"MB\""},
        {"size,seconds,Size\n1,2,3\n", "t.csv:1: two columns are called \"size\""},
        {"size,seconds\n1,2\n2,0,5\n", "t.csv:3: this row has 3 cells"},
        {"size,seconds,rep\n1,2,1\n2,3", "t.csv:3: this row has 2 cells"},
        {"size,seconds\n1,2\n\"2,3\n3,4\n", "t.csv:3: a quote is never closed"},
        {"size,seconds\n1,2\n2,\n", "t.csv:3: seconds is empty"},
        {"size,seconds\n1,2\n2,#DIV/0!\n", "t.csv:3: seconds is \"#DIV/0!\""},
        {"size,seconds\n1,2\n#DIV/0!,2\n", "t.csv:3: size is \"#DIV/0!\""},
        {"size,time\n-,s\n1,2\n", "t.csv:2: "},
        {"size,time\n-,ms\n1,2\n", "t.csv:2: "},
        {"size,seconds\n1,nan\n", "t.csv:2: seconds is \"nan\""},
        {"size,seconds\n1,-2\n", "t.csv:2: seconds is \"-2\""},
        {"size,seconds\n1,1e999\n", "t.csv:2: seconds is \"1e999\""},
        {"size,seconds\n1,0:61:02\n", "t.csv:2: seconds is \"0:61:02\""},
        {"size;seconds\n1;0,5\n2;0.7\n",
         "t.csv:3: seconds is \"0.7\", but other numbers have a decimal comma"},
        {"size\tseconds\n1\t2\n2\t1,234\n",
         "t.csv:3: seconds is \"1,234\", which may have three decimals"},
        {"size;seconds\n1.000;2\n", "t.csv:2: size is \"1.000\", which may have three decimals"},
        {"size,seconds\n1,2\nTotal,2\n", "t.csv:3: "},
        {"variant,size,seconds\na,1,2\nb,1,3\nTotal,,5\n", "t.csv:4: "},
        {"cores,seconds\n1,2\n2.5,2\n", "t.csv:3: cores is \"2.5\""},
        {"size,seconds,status\n1,2,fine\n", "t.csv:2: status is \"fine\""},
        {"size,seconds (GB)\n1,2\n", "which is no unit of time"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(Study) study = study_try(cases[i][0], NULL, &error);
        if (study || error->code != EXIT_BAD_INPUT || !strstr(error->message, cases[i][1]))
            g_test_fail_printf("%s\ngave: %s", cases[i][0], error ? error->message : "no error");
    }
}

static void assert_samples(const char *csv, guint points, guint samples, double median) {
    g_autoptr(Study) study = study_of(csv);
    const struct entry *first = study->points->pdata[0];
    g_assert_cmpuint(study->points->len, ==, points);
    g_assert_cmpuint(entry_sample_count(first, METRIC_TIME), ==, samples);
    g_assert_cmpfloat(first->value.median, ==, median);
}

static void a_sample_is_a_launch(void) {
    assert_samples("size,rep,seconds\n1,1,1\n1,2,2\n1,3,9\n", 1, 3, 2);
    assert_samples("size,round,seconds\n1,1,1\n1,2,8\n1,1,2\n1,1,9\n", 1, 2, 5);
    assert_samples("size,round,rep,seconds\n1,1,1,1\n1,1,2,3\nsize,round,rep,seconds\n1,1,1,6\n", 1,
                   2, 4);
    assert_samples("size,seconds,status\n1,1,ok\n1,3,OK\n1,0.1,failed\n2,,timeout\n", 2, 2, 2);
}

static void a_bare_column_is_a_sample_a_row(void) {
    static const char *const forms[] = {"1\n2\n9\n", "seconds\n1\n2\n9\n",
                                        "# on Monday\n1.0\n2.0\n\n9.0", "1000 ms\n2 s\n0:09\n",
                                        "My runs\nWall time (ms)\n1000\n2000\n9000\n"};
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++)
        assert_samples(forms[i], 1, 3, 2);
}

static void tables_with_other_titles_are_not_pooled(void) {
    assert_samples("# read\nn,time\n1,1\n# write\nn,time\n1,9\n", 2, 1, 1);
    assert_samples("# read\n# 2 disks\nn time\n1 1\n\n# write\n# 2 disks\nn time\n1 9\n", 2, 1, 1);
    assert_samples("# read\nn,time\n1,1\n# read\nn,time\n1,3\n", 1, 2, 2);
    assert_samples("# run 1\nn,time\n1,1\n# run 2\nn,time\n1,3\n", 1, 2, 2);
    assert_samples("# read\nn,time\n1,1\nn,time\n1,3\n", 1, 2, 2);
}

static void measurements_are_no_keys(void) {
    assert_samples("n,gflops,seconds\n1,3.1415,1\n1,3.2417,3\n2,5.1234,4\n2,5.9876,4\n", 2, 2, 2);
    assert_samples("algo,seconds,peak_kb\na,1,1001\na,3,1007\nb,4,2003\nb,4,2009\n", 2, 2, 2);
    assert_samples("line,algo,seconds\n1,a,1\n2,a,3\n3,b,4\n4,b,4\n", 2, 2, 2);
    assert_samples("algo,n,seconds\na,10,1\na,20,3\nb,30,4\nb,40,4\n", 4, 1, 1);
    assert_samples("algo,seconds,n\na,1,10\na,3,20\nb,4,10\nb,4,20\n", 4, 1, 1);
    assert_samples("threads,seconds,n\n1,1,10\n1,3,20\n1,4,40\n2,4,80\n", 4, 1, 1);
    assert_samples("units,time\n64,1\n128,3\n", 2, 1, 1);
    assert_samples("gcc,seconds\n9.1,1\n9.10,3\n", 2, 1, 1);
    assert_samples("seed,seconds\n18446744073709551615,1\n18446744073709551614,3\n", 2, 1, 1);
}

static void lookalikes_are_merged_or_named(void) {
    assert_samples("variant,seconds\nna\u00EFve,1\nnai\u0308ve,3\n", 1, 2, 2);
    g_autoptr(Study) study = study_of("variant,seconds\nserial,1\nSerial,3\n");
    g_assert_cmpuint(study->points->len, ==, 2);
    g_assert_true(
        g_regex_match_simple("^t.csv:3: .*\"Serial\".*\"serial\"", study->notes->pdata[0], 0, 0));
}

static void a_column_may_be_called_rounds(void) {
    g_autoptr(Study) study = study_of("rounds,seconds\n10,1\n20,2\n");
    g_assert_cmpfloat(point_of(study, "rounds = 20")->value.median, ==, 2);
    g_assert_false(entry_is_unfinished(point_of(study, "rounds = 20")));
}

static struct results *read_text(const char *csv) {
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    struct results *results =
        import_text("t.csv", g_strdup(csv), &(struct import_options){0}, notes, &error);
    g_assert_no_error(error);
    return results;
}

static void assert_role(const char *csv, const char *key, enum role role) {
    g_autoptr(Results) results = read_text(csv);
    g_assert_cmpint(experiment_column(results->experiments->pdata[0], key)->role, ==, role);
}

static void answers_tell_methods_from_problems(void) {
    assert_role("tile,checksum,seconds\n8,a,1\n16,a,2\n", "tile", ROLE_METHOD);
    assert_role("tile,checksum,seconds\n8,a,1\n16,b,2\n", "tile", ROLE_PROBLEM);
    assert_role("tile,size,checksum,seconds\n8,1,a,1\n16,1,a,2\n8,2,b,1\n16,2,c,2\n", "tile",
                ROLE_PROBLEM);
    assert_role("tile,seconds\n8,1\n16,2\n", "tile", ROLE_PROBLEM);
    assert_role("tile,seconds\n,1\n16,2\n", "tile", ROLE_METHOD);
    assert_role("compiler,seconds\ngcc,1\nicc,2\n", "compiler", ROLE_METHOD);
}

static bool is_mismatched(const char *csv) {
    g_autoptr(Results) results = read_text(csv);
    points_verify(results->points);
    return ((const struct point *)results->points->pdata[0])->mismatch;
}

static void every_row_s_checksum_counts(void) {
    g_assert_false(is_mismatched("size,checksum,seconds\n1,5,1\n1,5.0,1\n1,,1\n"));
    g_assert_true(is_mismatched("size,checksum,seconds\n1,5,1\n1,4,1\n1,5,1\n"));
    g_assert_false(is_mismatched("size,checksum,status,seconds\n1,5,ok,1\n1,4,ok,1\n1,6,ok,1\n"));
    g_assert_true(is_mismatched("size,checksum,status,seconds\n1,5,ok,1\n1,nan0,ok,1\n1,6,ok,1\n"));
}

#define FIXED                                                                                      \
    "experiment,workload,variant,label,size,steps,nodes,cores,ranks,threads,round,rep,seconds,"    \
    "work,checksum,status"

static void shoals_own_files_may_be_edited(void) {
    assert_samples(FIXED ",scaling,placement,longest,machine\n"
                         "e,w,v,,1,1,1,1,1,1,1,1,1,,,ok,strong,a,7,old\n"
                         "e,w,v,,1,1,1,1,1,1,2,1,3,,,ok,strong,b,8,old\n"
                         "e,w,v,,1,1,1,1,1,1,1,1,9,,,ok,strong,a,7,new\n",
                   2, 2, 2);
    assert_samples(FIXED ",placement,depth,scaling\n"
                         "e,w,v,,1,1,1,1,1,1,1,1,1,,,ok,a,1,strong\n"
                         "e,w,v,,1,1,1,1,1,1,1,1,3,,,ok,a,2,strong\n",
                   2, 1, 1);
}

static const char *first_key(const struct results *results, const char *name) {
    return keys_get(&((const struct point *)results->points->pdata[0])->keys, name);
}

/* Each of these cells and names would mean something else in a foreign file. */
static void nothing_is_guessed_in_shoals_own_files(void) {
    g_autoptr(Results) results = read_text(
        FIXED ",param.mode,unit,State,alpha,Id,scaling,placement,exit_code\n"
              "sort,w,v,,1,1,1,1,1,1,1,1,1,,,ok,None,ms,failed,0.12345678,007,strong,a,1\n"
              "sort_mean,w,v,,1,1,1,1,1,1,1,1,3,,,ok,1.10,ms,failed,0.5,8,strong,a,1\n");
    g_assert_cmpuint(results->points->len, ==, 2);
    static const char *const keys[][2] = {{"param.mode", "None"},
                                          {"unit", "ms"},
                                          {"State", "failed"},
                                          {"alpha", "0.12345678"},
                                          {"Id", "007"}};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        g_assert_cmpstr(first_key(results, keys[i][0]), ==, keys[i][1]);
    const struct point *point = results->points->pdata[0];
    g_assert_cmpint(point_status(point), ==, STATUS_OK);
    g_assert_cmpfloat(measurement_estimate(point_measurement(point, METRIC_TIME, NULL)).median, ==,
                      1);
}

static void a_command_of_format_1_may_lack_its_placement(void) {
    assert_samples(FIXED ",param.n,bind,scaling,iterations\n"
                         "e,command,,,,,1,1,1,1,1,1,1,,,ok,5,none,strong,17\n"
                         "e,command,,,,,1,1,1,1,2,1,3,,,ok,5,none,strong,18\n",
                   1, 2, 2);
}

static void a_spreadsheet_may_save_them_with_decimal_commas(void) {
    const char *written =
        FIXED ",fish,scaling,placement,residual\n"
              "e,w,v,,1000000,1,1,1,1,1,1,1,2,,1.5,ok,0.25,strong,\"0,1\",1.5e-07\n";
    g_autofree char *header =
        g_strdelimit(g_ascii_strup(FIXED ",fish,scaling,placement,residual", -1), ",", ';');
    g_autofree char *saved = g_strconcat(
        header, "\r\ne;w;v;;1,00E+06;1;1;1;1;1;1;1;2;;1,5;ok;0,25;strong;0,1;1,50E-07\r\n", NULL);
    assert_same(saved, written, NULL);
}

struct dialect {
    char separator, mark;
    const char *newline;
    bool quoted, shouting, padded, gaps, titled, grouped;
};

static void put_cell(GString *out, const struct dialect *dialect, const char *text, bool last) {
    g_autoptr(GString) cell = g_string_new(text);
    if (dialect->quoted || strpbrk(text, ",;\t\"\n")) {
        g_string_replace(cell, "\"", "\"\"", 0);
        g_string_append_printf(out, "\"%s\"", cell->str);
    } else {
        g_string_append_printf(out, dialect->padded ? " %s " : "%s", text);
    }
    g_string_append(out, last ? dialect->newline : (char[]){dialect->separator, 0});
}

static char *spell(const struct dialect *dialect, guint32 seed) {
    static const char *const names[] = {"plain",      "a,b",   "a;b", "say \"x\"",
                                        "two\nlines", "naïve", "=1+1"};
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    GString *out = g_string_new(NULL);
    if (dialect->titled)
        g_string_append_printf(out, "Run of 3 May%c%c%s", dialect->separator, dialect->separator,
                               dialect->newline);
    put_cell(out, dialect, dialect->shouting ? "VARIANT" : "variant", false);
    put_cell(out, dialect, dialect->shouting ? "Size" : "size", false);
    put_cell(out, dialect, dialect->shouting ? "SECONDS" : "seconds", true);
    for (int rows = g_rand_int_range(random, 1, 40); rows > 0; rows--) {
        char size[16], seconds[16];
        g_snprintf(size, sizeof size, "%d%s000", g_rand_int_range(random, 1, 4),
                   !dialect->grouped      ? ""
                   : dialect->mark == '.' ? ","
                                          : ".");
        int whole = g_rand_int_range(random, 0, 99);
        g_snprintf(seconds, sizeof seconds, "%d%c%04d", whole, dialect->mark,
                   g_rand_int_range(random, 1, 9999));
        put_cell(out, dialect, names[g_rand_int_range(random, 0, G_N_ELEMENTS(names))], false);
        put_cell(out, dialect, size, false);
        put_cell(out, dialect, seconds, true);
        if (dialect->gaps && rows % 3 == 0)
            g_string_append(out, dialect->newline);
    }
    return g_string_free(out, false);
}

static struct dialect any_dialect(GRand *random) {
    static const char *const newlines[] = {"\n", "\r\n", "\r"};
    guint32 bits = g_rand_int(random);
    return (struct dialect){",;\t"[g_rand_int_range(random, 0, 3)],
                            ".,"[bits & 1],
                            newlines[bits % 3],
                            bits & 2,
                            bits & 4,
                            bits & 8,
                            bits & 16,
                            bits & 32,
                            bits & 64};
}

static void random_tables_in_random_dialects(void) {
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    for (guint32 seed = 0; seed < 300; seed++) {
        struct dialect dialect = any_dialect(random);
        g_autofree char *csv = spell(&dialect, seed);
        g_autofree char *clean = spell(&(struct dialect){',', '.', .newline = "\n"}, seed);
        assert_same(csv, clean, NULL);
    }
}

static void damage_is_refused_or_reported_on(void) {
    g_autoptr(GRand) random = g_rand_new_with_seed(8);
    for (guint32 seed = 0; seed < 300; seed++) {
        struct dialect dialect = any_dialect(random);
        g_autofree char *csv = spell(&dialect, seed);
        char *victim = csv + g_rand_int_range(random, 0, (int)strlen(csv));
        if (g_ascii_isprint(*victim))
            *victim = "\",;\n.-e0x"[g_rand_int_range(random, 0, 10)];
        g_autoptr(GError) error = NULL;
        g_autoptr(Study) study = study_try(csv, NULL, &error);
        g_autofree char *report = study ? report_of(study) : NULL;
        g_assert_true(study ? strstr(report, "## Findings") != NULL
                            : g_regex_match_simple("^t.csv:[0-9]+: ", error->message, 0, 0));
    }
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/import/spellings", spellings_of_one_table);
    g_test_add_func("/import/flags", flags_settle_what_the_file_does_not);
    g_test_add_func("/import/refusals", refusals_name_the_place);
    g_test_add_func("/import/samples", a_sample_is_a_launch);
    g_test_add_func("/import/bare-column", a_bare_column_is_a_sample_a_row);
    g_test_add_func("/import/titles", tables_with_other_titles_are_not_pooled);
    g_test_add_func("/import/measurements", measurements_are_no_keys);
    g_test_add_func("/import/lookalikes", lookalikes_are_merged_or_named);
    g_test_add_func("/import/own-files", shoals_own_files_may_be_edited);
    g_test_add_func("/import/own-files-exact", nothing_is_guessed_in_shoals_own_files);
    g_test_add_func("/import/own-files-unbound", a_command_of_format_1_may_lack_its_placement);
    g_test_add_func("/import/own-files-saved", a_spreadsheet_may_save_them_with_decimal_commas);
    g_test_add_func("/import/rounds-column", a_column_may_be_called_rounds);
    g_test_add_func("/import/methods", answers_tell_methods_from_problems);
    g_test_add_func("/import/checksums", every_row_s_checksum_counts);
    g_test_add_func("/import/dialects", random_tables_in_random_dialects);
    g_test_add_func("/import/damage", damage_is_refused_or_reported_on);
    return g_test_run();
}
