/* Whatever LIKWID prints, each counter comes out as a finite number or as unavailable. */
#include "common/number.h"
#include "drivers/rank/instruments.h"
#include "drivers/rank/likwid_output.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void read_metrics(const char *output, uint32_t cpus) {
    g_autoptr(RankReport) report = rank_report_create(0);
    report->sockets = "0";
    if (!likwid_read_metrics(output, cpus, report->readings, NULL))
        return;
    g_autoptr(GPtrArray) reports = g_ptr_array_new();
    g_ptr_array_add(reports, report);
    g_ptr_array_add(reports, report);
    g_autoptr(Record) columns = record_create();
    instrument_judge(&counters_instrument, reports, &(struct keys){.counters = "GROUP"}, columns,
                     NULL);
    for (size_t i = 0; i < record_size(columns); i++) {
        const char *value = record_value_at(columns, i);
        double number = 0;
        if (g_str_has_prefix(record_name_at(columns, i), "counter."))
            g_assert_true(g_str_equal(value, "unavailable") || number_parse_real(value, &number));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autofree char *output = g_strndup((const char *)data, size);
    if (!output)
        return 0;
    read_metrics(output, 1);
    read_metrics(output, 2);

    g_autoptr(CpuSet) cpus = hwloc_bitmap_alloc();
    double bandwidth = 0;
    if (likwid_read_bandwidth(output, &bandwidth, cpus, NULL))
        g_assert_true(bandwidth > 0);
    g_autofree char *complaint = likwid_read_complaint(output);
    g_assert_true(!complaint || g_utf8_validate(complaint, -1, NULL));
    return 0;
}
