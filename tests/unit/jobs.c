/* Fitting points to nodes, packing them into jobs, command lines, and SLURM's forms of text. */
#include "jobs/slurm/commands.h"
#include "jobs/submit/pack.h"
#include "jobs/workloads/command_line.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static struct record *record_of(const char *pairs) {
    struct record *record = record_create();
    g_auto(GStrv) words = g_strsplit_set(pairs, " =", -1);
    for (char **word = words; word[0] && word[1]; word += 2)
        record_set(record, word[0], word[1]);
    return record;
}

static const struct capacity cluster = {"the cluster", .nodes = 64, .cores = 24, .threads = 48};

static void test_fit(void) {
    static const struct {
        enum parallel parallel;
        const char *asked, *expected; /* nodes x ranks x threads, or part of the reason */
    } examples[] = {
        {PARALLEL_SERIAL, "cores=96 nodes=2", "1x1x1"},
        {PARALLEL_THREADS, "cores=8 threads=2", "1x1x8"},
        {PARALLEL_THREADS, "cores=25", "needs 25 cores on one node, and the cluster has 24"},
        {PARALLEL_THREADS, "cores=48 smt=yes", "1x1x48"},
        {PARALLEL_THREADS, "cores=99 oversubscribe=yes", "1x1x99"},
        {PARALLEL_RANKS, "cores=25 threads=4", "2x25x1"},
        {PARALLEL_RANKS, "nodes=3", "3x72x1"},
        {PARALLEL_RANKS, "nodes=3 ranks_per_node=2", "3x6x1"},
        {PARALLEL_RANKS, "ranks=8 ranks_per_node=2", "4x8x1"},
        {PARALLEL_RANKS, "nodes=3 ranks=2", "do not fill 3 nodes"},
        {PARALLEL_RANKS, "nodes=65", "needs 65 nodes"},
        {PARALLEL_RANKS, "ranks=2000 oversubscribe=yes", "64x2000x1"},
        {PARALLEL_RANKS, "cores=4 ranks=2", "is not ranks=2 times"},
        {PARALLEL_HYBRID, "cores=8", "1x4x2"},
        {PARALLEL_HYBRID, "cores=7", "does not divide"},
        {PARALLEL_HYBRID, "cores=48 threads=16", "3x3x16"},
        {PARALLEL_HYBRID, "cores=12 ranks=3", "1x3x4"},
        {PARALLEL_HYBRID, "nodes=2 threads=8", "2x6x8"},
        {PARALLEL_HYBRID, "nodes=2 threads=32", "needs 32 cores on one node"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(examples); i++) {
        g_autoptr(Record) values = record_of(examples[i].asked);
        g_auto(Keys) keys = keys_of_record(values);
        g_autoptr(GError) error = NULL;
        g_autofree char *got = capacity_fit(&cluster, &keys, examples[i].parallel, &error)
                                   ? g_strdup_printf("%" PRIu64 "x%" PRIu64 "x%" PRIu64, keys.nodes,
                                                     keys.ranks, keys.threads)
                                   : NULL;
        if (got ? strcmp(got, examples[i].expected) != 0
                : !strstr(error->message, examples[i].expected))
            g_error("%s gave: %s", examples[i].asked, got ? got : error->message);
    }
}

/* A hundred points of 100 s for each count of nodes, as "nodes:points+points ..." for each script.
 */
static char *packed(uint64_t slots, uint64_t max_array, double seconds) {
    static const char *const shapes[] = {"nodes=1", "nodes=2", "nodes=64"};
    g_autoptr(GPtrArray) points = g_ptr_array_new_with_free_func((GDestroyNotify)point_destroy);
    for (size_t i = 0; i < 100 * G_N_ELEMENTS(shapes); i++) {
        struct point *point = point_create(NULL);
        g_autofree char *text =
            g_strconcat(shapes[i % 3], " rounds=100 ranks_per_node=1 threads=1", NULL);
        g_autoptr(Record) values = record_of(text);
        keys_merge(&point->keys, values);
        g_ptr_array_add(points, point);
    }
    const struct partition partition = {
        {.time = "set", .seconds = seconds}, .capacity = cluster, .max_array = max_array};
    g_autoptr(Schedule) schedule = schedule_create(points);
    g_autoptr(GArray) jobs = pack_jobs(points, schedule, &partition, slots);
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < jobs->len; i++) {
        const struct packed_job *job = &g_array_index(jobs, struct packed_job, i);
        g_string_append_printf(text, "%s%u", i ? " " : "", (unsigned)job->nodes);
        for (guint j = 0; j < job->tasks->len; j++)
            g_string_append_printf(text, j ? "+%u" : ":%u",
                                   ((const GPtrArray *)job->tasks->pdata[j])->len);
    }
    return g_string_free(text, false);
}

static void test_pack(void) {
    static const struct {
        uint64_t slots, max_array;
        double seconds;
        const char *expected;
    } examples[] = {
        {32, 1001, 36000, "1:100 2:100 64:100"},
        {32, 1001, 3600, "1:25+25+25+25 2:25+25+25+25 64:25+25+25+25"},
        {32, 3, 3600, "1:25+25+25 1:25 2:25+25+25 2:25 64:25+25+25 64:25"},
        {6, 0, 3600, "1:50 1:50 2:50 2:50 64:50 64:50"},
        {2, 1001, 3600, "2:200 64:100"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(examples); i++) {
        g_autofree char *got =
            packed(examples[i].slots, examples[i].max_array, examples[i].seconds);
        g_assert_cmpstr(got, ==, examples[i].expected);
    }
}

static void test_command_words(void) {
    static const char *const examples[][2] = {
        {"./build-{cc}/a -n {SIZE}", "./build-g c/a|-n|8"},
        {"a {param.cc} 'x  y' \"{size}\"", "a|g c|x  y|8"},
        {"a # b ; c > d $HOME `e`", "a|#|b|;|c|>|d|$HOME|`e`"},
        {"awk '{print $1}' ${size} {{size}} {} {trap}", "awk|{print $1}|${size}|{size}|{}|{size}"},
        {"a {szie}", NULL},
        {"a 'b", NULL},
    };
    g_autoptr(Record) values = record_of("size=8 param.trap={size}");
    g_auto(Keys) keys = keys_of_record(values);
    keys_set(&keys, "param.cc", "g c");
    for (size_t i = 0; i < G_N_ELEMENTS(examples); i++) {
        keys.command = examples[i][0];
        g_auto(GStrv) words = command_line_words(keys.command, &keys, NULL, NULL);
        g_autofree char *got = words ? g_strjoinv("|", words) : NULL;
        g_assert_cmpstr(got, ==, examples[i][1]);
    }
}

static void test_slurm_text(void) {
    static const struct {
        const char *text;
        double seconds;
    } times[] = {{"30", 1800},     {"10:30", 630},        {"1:00:01", 3601},      {"2-1", 176400},
                 {"1-0:2", 86520}, {"1-00:00:03", 86403}, {"UNLIMITED", INFINITY}};
    double seconds = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(times); i++) {
        g_assert_true(slurm_parse_time(times[i].text, &seconds));
        g_assert_cmpfloat(seconds, ==, times[i].seconds);
    }
    g_assert_false(slurm_parse_time("INVALID", &seconds));
    g_autofree char *days = slurm_format_time(90001);
    g_assert_cmpstr(days, ==, "1-01:01:00");
    g_auto(GStrv) lines = g_strsplit("Down on day 12\n123;big\nYou have 300 hours", "\n", -1);
    g_autofree char *id = slurm_find_job_id(lines);
    g_assert_cmpstr(id, ==, "123");
    g_assert_null(slurm_find_job_id(lines + 2));
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/jobs/fit", test_fit);
    g_test_add_func("/jobs/pack", test_pack);
    g_test_add_func("/jobs/command-words", test_command_words);
    g_test_add_func("/jobs/slurm-text", test_slurm_text);
    return g_test_run();
}
