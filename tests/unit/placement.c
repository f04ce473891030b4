/* Binding and its check, on a pretend machine of two sockets, four cores each, two threads a core.
 * As Linux would have it, CPUs 0-7 are the cores' first threads and 8-15 their second. */
#include "common/number.h"
#include "drivers/rank/instruments.h"

#include <unistd.h>

static const char machine[] =
    "pack:2 numa:1 l3:1 core:4 pu:2(indexes=0,8,1,9,2,10,3,11,4,12,5,13,6,14,7,15)";

static struct record *parse(const char *keys) {
    struct record *values = record_create();
    g_auto(GStrv) words = g_strsplit(keys, " ", -1);
    for (char **word = words; *word; word++) {
        g_auto(GStrv) pair = g_strsplit(*word, "=", 2);
        record_set(values, pair[0], pair[1]);
    }
    return values;
}

static struct keys parse_keys(const char *text) {
    g_autoptr(Record) values = parse(text);
    return keys_of_record(values);
}

/* Takes the ranks of one node through binding. `given` has a word for each. */
static GPtrArray *place(const char *given, const struct keys *keys) {
    g_auto(GStrv) sets = g_strsplit(given, " ", -1);
    g_autoptr(GPtrArray) bindings = g_ptr_array_new_with_free_func((GDestroyNotify)binding_destroy);
    GPtrArray *reports = rank_reports_create();
    for (uint32_t rank = 0; sets[rank]; rank++) {
        g_autoptr(CpuSet) cpus = cpus_from_text(sets[rank]);
        g_ptr_array_add(bindings, binding_create(keys, cpus, NULL));
        g_assert_true(binding_is_simulated(bindings->pdata[rank]));
        g_ptr_array_add(reports, binding_introduce(bindings->pdata[rank], rank));
        rank_report_at(reports, rank)->host = "n";
    }
    for (guint rank = 0; rank < reports->len; rank++) {
        binding_choose(bindings->pdata[rank], reports, reports->pdata[rank]);
        for (uint32_t thread = 0; thread < keys->threads; thread++)
            binding_bind_thread(bindings->pdata[rank], thread);
        g_assert_true(binding_report(bindings->pdata[rank], reports->pdata[rank], NULL));
    }
    return reports;
}

static void test_layouts(void) {
    static const struct {
        const char *given, *keys, *layout;
        bool shared;
    } cases[] = {
        {"0-15", "threads=1", "0", false},
        {"0-15", "threads=4", "0-3", false},
        {"0-15", "threads=8", "0-7", false},
        {"0-15", "threads=2 bind=spread", "0,4", false},
        {"0-15", "threads=4 bind=spread", "0-6:2", false},
        {"0-15", "threads=8 smt=yes", "0-7", false},
        {"0-15", "threads=10 smt=yes", "0,8,1,9,2-7", false},
        {"0-15", "threads=10 smt=yes bind=spread", "0,8,1-4,12,5-7", false},
        {"0-15", "threads=9", "0,8,1-7", true},
        {"0,8", "threads=3 smt=yes", "0*2,8", true},
        {"0,8", "threads=2", "0,8", true},
        {"2-3,9,12", "threads=4", "9,2-3,12", false},
        {"0-15 0-15", "threads=4", "0-7", false},
        {"0-15 0-15", "threads=2 bind=spread", "0-6:2", false},
        {"0-15 0-15", "threads=8 smt=yes", "0,8,1,9,2,10,3,11,4,12,5,13,6,14,7,15", false},
        {"4-7,12-15 0-3,8-11", "threads=2", "4-5,0-1", false},
        {"0-3 4-7 0-3 4-7", "threads=2", "0-1,4-5,2-3,6-7", false},
        {"0,8 1,9", "threads=2", "0,8,1,9", true},
        {"0,8 1,9", "threads=2 smt=yes", "0,8,1,9", false},
        {"0 8", "threads=1", "0,8", true},
        {"0-3 0-1", "threads=1", "0*2", true},
        {"0-15", "threads=8 bind=none", "{0-15}*8", false},
        {"0-15", "threads=9 bind=none", "{0-15}*9", true},
        {"0-1 0", "threads=1 bind=none", "{0-1},0", false},
        {"0-1 0-1 0-7 0", "threads=1 bind=none", "{0-1}*2,{0-7},0", true},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(Keys) keys = parse_keys(cases[i].keys);
        g_autoptr(GPtrArray) reports = place(cases[i].given, &keys);
        g_autoptr(Record) columns = record_create();
        g_autoptr(GError) error = NULL;
        g_assert_cmpint(instrument_judge(&placement_instrument, reports, &keys, columns, &error),
                        ==, !cases[i].shared);
        if (cases[i].shared)
            g_assert_true(g_str_has_prefix(error->message, "workers share a core on n: rank "));

        keys.oversubscribe = true;
        g_assert_true(instrument_judge(&placement_instrument, reports, &keys, columns, NULL));
        g_autofree char *expected = g_strdup_printf("n: %s (simulated)", cases[i].layout);
        g_assert_cmpstr(record_get(columns, "placement"), ==, expected);
        g_assert_cmpint(record_flag(columns, "oversubscribed"), ==, cases[i].shared);
    }
}

/* The first socket's cores become slow ones. hwloc takes such a machine only from a file. */
static void test_kinds_of_core(void) {
    g_autoptr(Topology) topology = cpus_load_topology(NULL);
    g_autoptr(CpuSet) slow = cpus_from_text("0-3,8-11"), fast = cpus_from_text("4-7,12-15");
    hwloc_cpukinds_register(topology, slow, -1, 1,
                            &(struct hwloc_info_s){(char[]){"FrequencyMaxMHz"}, (char[]){"2000"}},
                            0);
    hwloc_cpukinds_register(topology, fast, -1, 1,
                            &(struct hwloc_info_s){(char[]){"FrequencyMaxMHz"}, (char[]){"4000"}},
                            0);
    g_autofree char *path = NULL;
    close(g_file_open_tmp(NULL, &path, NULL));
    g_assert_cmpint(hwloc_topology_export_xml(topology, path, 0), ==, 0);
    g_unsetenv("HWLOC_SYNTHETIC");
    g_setenv("HWLOC_XMLFILE", path, true);
    static const char *const cases[][3] = {
        {"0-15", "threads=1", "n: 4 (simulated)"},
        {"0-15", "threads=4", "n: 4-7 (simulated)"},
        {"0-15", "threads=2 bind=spread", "n: 4,6 (simulated)"},
        {"0-15 0-15", "threads=2", "n: 4-7 (simulated)"},
        {"0-3", "threads=2", "n: 0-1 (simulated)"},
        {"0-15", "threads=6 bind=spread", "n: 0-4:2,5-7 (simulated) (mixed cores)"},
        {"0-15", "threads=9 smt=yes", "n: 0-4,12,5-7 (simulated) (mixed cores)"},
        {"0 4", "threads=1", "n: 0,4 (simulated) (mixed cores)"},
        {"0-7", "threads=1 bind=none", "n: {0-7} (simulated) (mixed cores)"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(Keys) keys = parse_keys(cases[i][1]);
        g_autoptr(GPtrArray) reports = place(cases[i][0], &keys);
        g_autoptr(Record) columns = record_create();
        g_assert_true(instrument_judge(&placement_instrument, reports, &keys, columns, NULL));
        g_assert_cmpstr(record_get(columns, "placement"), ==, cases[i][2]);
    }
    unlink(path);
    g_unsetenv("HWLOC_XMLFILE");
    g_setenv("HWLOC_SYNTHETIC", machine, true);
}

static void test_any_cpu_set(void) {
    g_autoptr(Topology) topology = cpus_load_topology(NULL);
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (int i = 0; i < 2000; i++) {
        g_autoptr(CpuSet) given = hwloc_bitmap_alloc();
        hwloc_bitmap_from_ulong(given, (unsigned long)g_rand_int_range(random, 1, 1 << 16));
        const int workers = g_rand_int_range(random, 1, 20);
        g_autoptr(GArray) chosen =
            cpus_choose(topology, given, (uint64_t)workers, g_rand_boolean(random));
        g_autoptr(CpuSet) used = hwloc_bitmap_alloc();
        for (guint worker = 0; worker < chosen->len; worker++)
            hwloc_bitmap_set(used, g_array_index(chosen, unsigned, worker));

        const unsigned long had = hwloc_bitmap_to_ulong(given);
        const unsigned long took = hwloc_bitmap_to_ulong(used);
        g_assert_cmpint((int)chosen->len, ==, workers);
        g_assert_cmphex(took & ~had, ==, 0);
        g_assert_cmpint(__builtin_popcountl(took), ==, MIN(workers, __builtin_popcountl(had)));
        g_assert_cmpint(__builtin_popcountl((took | took >> 8) & 0xff), ==,
                        MIN(workers, __builtin_popcountl((had | had >> 8) & 0xff)));
    }
}

static void add_ranks(GPtrArray *reports, guint node, guint first_cpu, guint count) {
    g_autofree char *host = g_strdup_printf("node%u", node);
    for (guint cpu = first_cpu; cpu < first_cpu + count; cpu++) {
        struct rank_report *report = rank_report_create(reports->len);
        report->host = g_intern_string(host);
        report->cpus = report->cores = g_intern_string(number_count(cpu).text);
        g_ptr_array_add(reports, report);
    }
}

static void assert_verdict(const GPtrArray *reports, const char *text, const char *expected) {
    g_auto(Keys) keys = parse_keys(text);
    g_autoptr(Record) columns = record_create();
    g_autoptr(GError) error = NULL;
    const bool fine = instrument_judge(&placement_instrument, reports, &keys, columns, &error);
    g_assert_cmpstr(fine ? record_get(columns, "placement") : error->message, ==, expected);
}

static void test_many_hosts(void) {
    g_autoptr(GPtrArray) reports = rank_reports_create();
    for (guint node = 1; node <= 65; node++)
        add_ranks(reports, node, 0, node <= 64 ? 128 : 3);
    assert_verdict(reports, "nodes=65", "node1..node64 (64 hosts): 0-127; node65: 0-2");
    assert_verdict(reports, "nodes=64", "nodes=64 was asked for, but the ranks are on 65");
    assert_verdict(reports, "ranks_per_node=127",
                   "ranks_per_node=127 was asked for, but node1 has 128");

    g_ptr_array_set_size(reports, 0);
    for (guint node = 0; node < 100; node++)
        add_ranks(reports, node, node, 1);
    assert_verdict(reports, "",
                   "node0: 0; node1: 1; node2: 2; node3: 3; node4: 4; node5: 5; node6: 6; "
                   "node7: 7; other layouts on 92 more");
}

static void test_cpu_lists(void) {
    static const char *const bad[] = {"", "0-", "-1", "a", "1,,2", "0-99999999999"};
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++) {
        g_autoptr(CpuSet) cpus = cpus_from_text(bad[i]);
        g_assert_true(hwloc_bitmap_iszero(cpus));
    }
}

static void test_reports_as_text(void) {
    g_auto(Keys) keys = parse_keys("threads=2");
    g_autoptr(GPtrArray) reports = place("0-3 4-7", &keys);
    record_set(rank_report_at(reports, 1)->readings, "note", "a \"b\",\nc=d");
    g_autofree char *text = rank_report_to_text(reports->pdata[1]);
    g_autoptr(GPtrArray) read = rank_reports_from_text(text);
    const struct rank_report *report = rank_report_at(read, 0);
    g_assert_cmpuint(report->rank, ==, 1);
    g_assert_cmpint(report->state, ==, RANK_BOUND);
    g_assert_cmpstr(report->given, ==, "4-7");
    g_assert_cmpstr(report->cpus, ==, "4 5");
    g_assert_true(report->is_simulated);
    g_assert_cmpuint(record_size(report->readings), ==, 1);
    g_assert_cmpstr(record_get(report->readings, "note"), ==, "a \"b\",\nc=d");
    g_assert_null(rank_reports_from_text("rank=1,state=bound,host=n,given=0\n"));
}

#define FLUX "FLUX_JOB_SIZE=11 FLUX_JOB_NNODES=3 "
#define SRUN "SLURM_STEP_NUM_TASKS=11 SLURM_STEP_TASKS_PER_NODE=4(x2),3 SLURM_LOCALID=1 "

static void test_origins(void) {
    static const struct {
        const char *variables, *expected;
    } cases[] = {
        {"", "0/1 0/1"},
        {"SLURM_PROCID=0 SLURM_LOCALID=0 SLURM_NODEID=0 SLURM_NTASKS=8", "0/1 0/1"},
        {FLUX "FLUX_TASK_RANK=7 FLUX_TASK_LOCAL_ID=3", "7/11 3/4"},
        {FLUX "FLUX_TASK_RANK=8 FLUX_TASK_LOCAL_ID=0", "8/11 0/3"},
        {SRUN "SLURM_PROCID=5 SLURM_NODEID=1", "5/11 1/4"},
        {SRUN "SLURM_PROCID=9 SLURM_NODEID=2 PMI_RANK=9 PMI_SIZE=11", "9/11 1/3"},
        {SRUN "SLURM_PROCID=0 SLURM_NODEID=0 SLURM_PTY_PORT=9 SLURM_TASK_PID=0", "0/1 0/1"},
        {SRUN "SLURM_PROCID=1 SLURM_NODEID=1 OMPI_COMM_WORLD_RANK=6 OMPI_COMM_WORLD_SIZE=8 "
              "OMPI_COMM_WORLD_LOCAL_RANK=2 OMPI_COMM_WORLD_LOCAL_SIZE=4",
         "6/8 2/4"},
        {"PMI_RANK=3 PMI_SIZE=4 MPI_LOCALRANKID=1 MPI_LOCALNRANKS=2", "3/4 1/2"},
        {"PMI_RANK=3 PMI_SIZE=4", "3/4 0/0"},
        {"PMI_RANK=x PMI_SIZE=4", "0/1 0/1"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Record) variables = parse(cases[i].variables);
        for (size_t k = 0; k < record_size(variables); k++)
            g_setenv(record_name_at(variables, k), record_value_at(variables, k), true);
        const struct origin origin = origin_from_environment();
        g_autofree char *found = g_strdup_printf("%u/%u %u/%u", origin.rank, origin.size,
                                                 origin.local_rank, origin.local_size);
        g_assert_cmpstr(found, ==, cases[i].expected);
        for (size_t k = 0; k < record_size(variables); k++)
            g_unsetenv(record_name_at(variables, k));
    }
}

int main(int argc, char **argv) {
    g_setenv("HWLOC_SYNTHETIC", machine, true);
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/placement/layouts", test_layouts);
    g_test_add_func("/placement/kinds-of-core", test_kinds_of_core);
    g_test_add_func("/placement/any-cpu-set", test_any_cpu_set);
    g_test_add_func("/placement/many-hosts", test_many_hosts);
    g_test_add_func("/placement/cpu-lists", test_cpu_lists);
    g_test_add_func("/placement/reports-as-text", test_reports_as_text);
    g_test_add_func("/placement/origins", test_origins);
    return g_test_run();
}
