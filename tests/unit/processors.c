/* What a section counts: cores, nodes or GPUs. */
#include "analysis/study/axes.h"
#include "tests/support/studies.h"

static void assert_scaling(const struct study *study, const char *point, const char *unit,
                           double speedup, double efficiency) {
    const struct entry *entry = point_of(study, point);
    g_assert_cmpstr(entry->section->processors, ==, unit);
    g_assert_cmpfloat_with_epsilon(entry->speedup.median, speedup, 1e-12);
    g_assert_cmpfloat_with_epsilon(entry->efficiency.median, efficiency, 1e-12);
}

static void assert_holds(char *text, const char *words) {
    g_autofree char *owned = text;
    if (!strstr(owned, words))
        g_test_fail_printf("no \"%s\" in:\n%s", words, owned);
}

static void whole_nodes_are_counted_as_nodes(void) {
    g_autoptr(Study) study = study_of("nodes,ranks,seconds\n4,512,100\n8,1024,50\n16,2048,40\n");
    assert_scaling(study, "nodes = 16", "nodes", 2.5, 0.625);
    assert_holds(report_of(study), "relative to the 4-node run");
    assert_holds(report_of(study), "| 16 | 2048 |");
    assert_holds(summary_of(study), ",2.5,0.625,512,100,");
}

static void a_study_that_begins_inside_a_node_counts_its_ranks(void) {
    g_autoptr(Study) study = study_of("nodes,ranks,seconds\n1,2,100\n1,4,50\n2,8,40\n");
    assert_scaling(study, "nodes = 2", "ranks", 2.5, 0.625);
    assert_holds(report_of(study), "| 8 | 2 |");
}

static void nodes_that_are_left_emptier_are_still_counted(void) {
    g_autoptr(Study) last = study_of("nodes,ranks,seconds\n1,128,100\n8,1024,14\n16,1024,10\n");
    assert_scaling(last, "nodes = 16", "nodes", 10, 0.625);
    g_autoptr(Study) fixed = study_of("nodes,ranks,seconds\n1,128,90\n2,128,95\n4,128,90\n");
    assert_scaling(fixed, "nodes = 4", "nodes", 1, 0.25);
    assert_holds(report_of(fixed), "efficiency on 4 nodes is 25%");
}

static void a_serial_base_is_a_part_of_a_node(void) {
    g_autoptr(Study) study = study_of("variant,nodes,cores,seconds\n"
                                      "serial,1,1,800\nmpi,1,10,100\nmpi,2,20,80\n");
    assert_scaling(study, "variant = mpi and nodes = 1", "nodes", 8, 0.8);
    assert_scaling(study, "nodes = 2", "nodes", 10, 0.5);
}

static void each_machine_is_a_series_with_its_own_base(void) {
    g_autoptr(Study) study = study_of("machine,nodes,cores,gpus,seconds\n"
                                      "cpu,1,128,,100\ncpu,2,256,,80\n"
                                      "a100,1,64,4,20\na100,2,128,8,10\n");
    assert_scaling(study, "machine = cpu and nodes = 2", "nodes", 1.25, 0.625);
    assert_scaling(study, "machine = a100 and nodes = 2", "nodes", 2, 1);
    g_assert_cmpuint(point_of(study, "gpus = 8")->view->swept->len, ==, 2);
}

static void gpus_are_counted_whatever_drives_them(void) {
    g_autoptr(Study) alone = study_of("Num GPUs,seconds\n1,100\n4,50\n");
    assert_scaling(alone, "gpus = 4", "gpus", 2, 0.5);
    assert_holds(report_of(alone), "relative to the 1-GPU run");
    g_autoptr(Study) ranks = study_of("nodes,gpus,cores,seconds\n1,2,16,100\n2,8,32,50\n");
    assert_scaling(ranks, "gpus = 8", "gpus", 2, 0.5);
    g_autoptr(Study) weak = study_of("gpus,size,seconds\n1,100,8\n4,400,10\n");
    assert_scaling(weak, "gpus = 4", "gpus", 3.2, 0.8);
    g_autoptr(Study) fixed = study_of("gpus,threads,seconds\n1,1,100\n1,4,50\n");
    assert_scaling(fixed, "threads = 4", "threads", 2, 0.5);
}

static void a_problem_that_changes_with_the_count_shows_in_the_rows(void) {
    g_autoptr(Study) study = study_of("cores,size,steps,seconds\n1,100,7,2\n2,200,9,2.5\n");
    assert_holds(report_of(study), "| 2 | 200 | 9 |");
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/processors/nodes", whole_nodes_are_counted_as_nodes);
    g_test_add_func("/processors/inside-a-node",
                    a_study_that_begins_inside_a_node_counts_its_ranks);
    g_test_add_func("/processors/emptier", nodes_that_are_left_emptier_are_still_counted);
    g_test_add_func("/processors/serial", a_serial_base_is_a_part_of_a_node);
    g_test_add_func("/processors/machines", each_machine_is_a_series_with_its_own_base);
    g_test_add_func("/processors/gpus", gpus_are_counted_whatever_drives_them);
    g_test_add_func("/processors/zipped", a_problem_that_changes_with_the_count_shows_in_the_rows);
    return g_test_run();
}
