/* Conversions between units. */
#include "common/unit.h"

#include <glib.h>
#include <math.h>

static void test_conversions(void) {
    static const struct {
        const char *from, *to;
        double two; /* of `from`, in `to` */
    } examples[] = {
        {"ms", "us", 2000},
        {"min", "s", 120},
        {"GiB/s", "MiB/s", 2048},
        {"GB/s", "MB/sec", 2000},
        {"MB", "KiB", 1953.125},
        {"kB/s", "KiB/s", 1.953125},
        {"kB", "KiB", 2},
        {"Gbits/sec", "MB/s", 250},
        {"Gb/s", "MB/s", 250},
        {"Mbps", "kB/s", 250},
        {"MBps", "Mbit/s", 16},
        {"mb/s", "MB/s", 2},
        {"Mb", "kB", 2000},
        {"MB/min", "kB/h", 120000},
        {"TFLOPS", "GFLOP/s", 2000},
        {"Mflop/s", "gflops", 0.002},
        {"GFLOPs", "MFLOP", 2000},
        {"GF/s", "MFLOP/s", 2000},
        {"kIOPS", "op/s", 2000},
        {"GHz", "MHz", 2000},
        {"mW", "W", 0.002},
        {"MW", "kW", 2000},
        {"kWh", "MJ", 7.2},
        {"Matom-step/s", "katom-step/s", 2000},
        {"Mkeys/s", "keys/s", 2e6},
        {"Gupdates/s", "Mupdate/s", 2000},
        {"us/day", "ns/day", 2000},
        {"ms/op", "us/op", 2000},
        {"ms/op", "s", 0.002},
        {"s/it", "it/s", 0.5},
        {"k", "IOPS", 2000},
        {"k", "", 2000},
        {"K", "B", 2048},
        {"G", "MB", 2000},
        {"Gi/s", "MiB/s", 2048},
        {"M/s", "items/s", 2e6},
        {"M", "Mupdates/s", 2},
        {"M", "s", NAN},
        {"MB", "MB/s", NAN},
        {"MB/s", "s", NAN},
        {"ms/op", "ms/step", NAN},
        {"ns/day", "s", NAN},
        {"GFLOP/s", "GB/s", NAN},
        {"apples", "s", NAN},
        {"mean", "ean", NAN},
        {"", "MB", NAN},
        {"/", "MB/s", NAN},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(examples); i++) {
        const double got = unit_convert(2, examples[i].from, examples[i].to);
        if (isnan(examples[i].two) ? !isnan(got) : got != examples[i].two)
            g_error("2 %s are not %g %s", examples[i].from, got, examples[i].to);
    }
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/unit/conversions", test_conversions);
    return g_test_run();
}
