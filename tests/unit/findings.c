/* Each rule of findings on a study of known truth, and on one where it must stay silent. */
#include "analysis/findings/findings.h"
#include "analysis/study/predictions.h"
#include "common/files.h"
#include "common/statistics/behaviour.h"
#include "common/text.h"
#include "tests/support/claims.h"
#include "tests/support/studies.h"

#include <math.h>

/* "HEADER; KEYS=SECONDS; ..." as a file with `samples` rows a point, each off by up to `noise`. A
 * row may go on after its seconds. */
static struct study *study_with(const char *points, int samples, double noise) {
    g_auto(GStrv) rows = g_strsplit(points, "; ", 0);
    g_autoptr(GString) csv = g_string_new(rows[0]);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int sample = 0; sample < samples; sample++)
        for (char **row = rows + 1; *row; row++) {
            char *rest = strchr(*row, '=');
            g_string_append_printf(csv, "\n%.*s,", (int)(rest - *row), *row);
            const double seconds = g_ascii_strtod(rest + 1, &rest);
            g_string_append_printf(
                csv, "%.9g%s", seconds * (1 + noise * g_rand_double_range(random, -1, 1)), rest);
        }
    return study_of(g_string_append_c(csv, '\n')->str);
}

/* The most telling of its kind, or NULL. */
static const struct finding *first_of(const GPtrArray *findings, enum finding_kind kind) {
    for (guint i = 0; i < findings->len; i++)
        if (((const struct finding *)findings->pdata[i])->kind == kind)
            return findings->pdata[i];
    return NULL;
}

/* By "NAME" or "NAME of WHAT"; NULL if the finding has none. */
static const struct cell *figure_of(const struct finding *finding, const char *wanted) {
    for (guint i = 0; i < finding->figures->len; i++) {
        const struct figure *figure = &g_array_index(finding->figures, struct figure, i);
        g_autofree char *full = g_strconcat(figure->name, " of ", figure->of, NULL);
        if (g_str_equal(wanted, figure->name) || g_str_equal(wanted, full))
            return &figure->cell;
    }
    return NULL;
}

static bool cell_is(const struct cell *cell, const char *expected) {
    if (cell->kind == CELL_TEXT)
        return g_str_equal(cell->text, expected);
    const bool is_count = cell->kind == CELL_COUNT || cell->kind == CELL_FLAG;
    const double value = g_ascii_strtod(expected, NULL);
    return fabs((is_count ? (double)cell->count : cell->value.median) - value) <=
           0.02 * fabs(value);
}

/* "gain: 1.5; share of wait: 0.25; no ties". A number must be right to within 2%. */
static void assert_figures(const struct finding *finding, const char *expected) {
    g_auto(GStrv) all = g_strsplit(expected, "; ", 0);
    for (char **each = all; *each; each++) {
        g_auto(GStrv) sides = g_strsplit(*each, ": ", 2);
        const struct cell *cell = figure_of(finding, sides[1] ? sides[0] : *each + strlen("no "));
        if (sides[1] ? !cell || !cell_is(cell, sides[1]) : cell != NULL)
            g_test_fail_printf("expected %s in: %s", *each, finding->text);
    }
}

#define AMDAHL "cores,seconds; 1=100; 2=55; 4=32.5; 8=21.25; 16=15.625; 32=12.8125"
#define FROM_4_THREADS                                                                             \
    "omp,4=2.875; omp,8=1.6875; omp,16=1.09375; omp,32=0.796875; omp,64=0.6484375"
#define FROM_1_THREAD "omp,1=10; omp,2=5.25; " FROM_4_THREADS
#define PHASES "cores,seconds,compute_seconds,wait_seconds; 1=4,4,0; "
#define JOULES "cores,seconds,energy_joules; "
#define MACHINES "machine,nodes,seconds; a,1=9; a,2=5; b,1=4; "
#define DISKS "disk,seconds; a=1; b=1.01; c=0.99; d=1; e=1.02; "
#define LEVEL "cores,seconds; 1=4; 4=5; 16=7"
#define TWO_SIZES "variant,size,seconds; a,10=1; b,10=2; "

static const struct example {
    const char *name;
    enum finding_kind kind;
    const char *points;
    int samples;
    double noise;
    const char *figures; /* NULL if the rule must be silent */
    const char *subject; /* a condition that picks it; may be NULL */
    bool lacks_interval, is_minor;
    const char *doubts;
} examples[] = {
    {"best/winner", FINDING_BEST, "variant,seconds; a=2; b=3", 8, 0.01,
     .figures = "value: 2; gain: 1.5; no ties", .subject = "variant = a"},
    {"best/by-chance", FINDING_BEST, "variant,seconds; a=2; b=2", 8, 0.1,
     .figures = "ties: 1; no gain"},
    {"best/one-sample", FINDING_BEST, "variant,seconds; a=2; b=5; c=3", 1, 0,
     .figures = "gain: 1.5; gain_over_slowest of b: 2.5", .lacks_interval = true},
    {"best/largest-size", FINDING_BEST, TWO_SIZES "c,10=3; a,99=9; b,99=5", 8, 0.01,
     .figures = "value: 5", .subject = "variant = b and size = 99"},
    {"best/algorithms", FINDING_BEST,
     "algorithm,n,seconds; merge,10=2; merge,99=20; insertion,10=1; insertion,99=100", 8, 0.01,
     .figures = "gain: 5", .subject = "algorithm = merge and n = 99"},
    {"best/in-doubt", FINDING_BEST, "cores,seconds,oversubscribed; 1=2,no; 2=1,yes", 8, 0.01,
     .figures = "speedup: 2; efficiency: 1", .doubts = "oversubscribed"},
    {"best/and-a-slow-one", FINDING_BEST, "variant,seconds; a=2; b=2; c=3", 8, 0.1,
     .figures = "ties: 1; worst of c: 3"},
    {"best/may-be-weak", FINDING_BEST, LEVEL, 8, 0.01, .figures = NULL},
    {"best/no-rivals", FINDING_BEST, "size,seconds; 1=2; 2=3", 8, 0.01, .figures = NULL},

    {"slowdown/one-variant", FINDING_SLOWDOWN, "variant,cores,seconds; a,1=8; a,2=4; b,1=8; b,2=16",
     8, 0.001, .figures = "slowdown: 2", .subject = "variant = b and cores = 2"},
    {"slowdown/on-the-way", FINDING_SLOWDOWN, "cores,seconds; 1=3; 2=15; 4=8; 64=1", 8, 0.001,
     .figures = "slowdown: 5", .subject = "cores = 2"},
    {"slowdown/back-to-the-base", FINDING_SLOWDOWN, "cores,seconds; 1=8; 4=2; 64=9", 8, 0.001,
     .figures = "slowdown: 4.5"},
    {"slowdown/may-be-weak", FINDING_SLOWDOWN, LEVEL, 8, 0.01, .figures = NULL},
    {"unknown-scaling/one-doubling", FINDING_UNKNOWN_SCALING, "cores,seconds; 1=10; 2=9", 8, 0.01,
     .figures = NULL},
    {"slowdown/level", FINDING_SLOWDOWN, "cores,seconds; 1=8; 2=4; 4=4; 8=4", 8, 0.05,
     .figures = NULL},
    {"slowdown/weak", FINDING_SLOWDOWN, "cores,size,seconds; 1,10=4; 2,20=5; 4,40=6", 8, 0.01,
     .figures = NULL},

    {"crossing/two-sizes", FINDING_CROSSING, TWO_SIZES "a,99=9; b,99=5", 8, 0.01,
     .figures = "leads_at of a: 10; overtakes_at of b: 99"},
    {"crossing/past-a-tie", FINDING_CROSSING, TWO_SIZES "a,50=4; b,50=3.99; a,99=9; b,99=5", 8,
     0.05, .figures = "leads_at of a: 10; overtakes_at of b: 99"},
    {"crossing/absent-rival", FINDING_CROSSING, TWO_SIZES "b,99=5; c,99=7", 8, 0.01,
     .figures = NULL},
    {"crossing/never-ahead", FINDING_CROSSING,
     "variant,size,seconds; a,10=1; b,10=1; a,99=9; b,99=5", 8, 0.05, .figures = NULL},

    {"limits/amdahl", FINDING_LIMITS, AMDAHL, 8, 0.001,
     .figures = "most_speedup: 9.34; half_efficient_at: 10; no best_at"},
    {"limits/against-a-serial-base", FINDING_LIMITS,
     "variant,threads,seconds; serial,1=8; " FROM_1_THREAD, 1, 0,
     .figures = "most_speedup: 14.9; half_efficient_at: 12"},
    {"limits/against-a-fast-base", FINDING_LIMITS,
     "variant,threads,seconds; serial,1=4; " FROM_1_THREAD, 1, 0,
     .figures = "most_speedup: 7.45; no half_efficient_at"},
    {"limits/peak", FINDING_LIMITS, "cores,seconds; 1=100; 2=51; 4=28; 8=19.5; 16=21.25; 32=34.125",
     8, 0.001, .figures = "most_speedup: 5.13; best_at: 8"},
    {"limits/peak-ahead", FINDING_LIMITS,
     "cores,seconds; 1=100.1; 2=50.2; 4=25.4; 8=13.3; 16=7.85; 24=6.567", 1, 0,
     .figures = "best_at: 31"},
    {"limits/peak-beyond-reach", FINDING_LIMITS,
     "cores,seconds; 1=100.01; 2=50.02; 4=25.04; 8=12.58; 16=6.41", 1, 0,
     .figures = "no best_at; no half_efficient_at"},
    {"limits/efficient-again", FINDING_LIMITS, "cores,seconds; 1=8; 2=9; 4=2; 8=1; 16=0.5; 32=0.25",
     1, 0, .figures = "most_speedup: 128; no half_efficient_at"},
    {"limits/weak", FINDING_LIMITS, "cores,size,seconds; 1,10=4; 2,20=5; 4,40=6; 8,80=7", 1, 0,
     .figures = NULL},

    {"scaling/amdahl", FINDING_SCALING_LAW, AMDAHL, 8, 0.001, .figures = "serial_fraction: 0.1"},
    {"scaling/against-a-serial-base", FINDING_SCALING_LAW,
     "variant,threads,seconds; serial,1=8; " FROM_1_THREAD, 1, 0,
     .figures = "serial_fraction: 0.05"},
    {"scaling/loss-that-is-not-serial", FINDING_SCALING_LAW,
     "variant,threads,seconds; serial,1=7.9; omp,1=10; omp,2=5; omp,4=2.5; omp,8=1.25", 8, 0.001,
     .figures = "efficiency: 0.79"},
    {"scaling/misses-a-point", FINDING_SCALING_LAW,
     "cores,seconds; 1=80; 2=39; 4=23; 8=9.5; 16=6.33", 8, 0.2,
     .figures = "no law; no serial_fraction", .is_minor = true},
    {"scaling/peak", FINDING_SCALING_LAW,
     "cores,seconds; 1=100; 2=51; 4=28; 8=19.5; 16=21.25; 32=34.125", 8, 0.001,
     .figures = "no serial_fraction"},
    {"scaling/no-fraction-of-822%", FINDING_SCALING_LAW,
     "cores,seconds; 1=1; 2=4.61; 4=6.415; 8=7.3175; 16=7.769", 8, 0.001,
     .figures = "no serial_fraction", .is_minor = true},
    {"scaling/halo", FINDING_SCALING_LAW, "cores,seconds; 1=80; 4=24; 16=8; 64=3; 256=1.25", 8,
     0.001, .figures = "law: 64/cores + 16/cores^0.5"},
    {"scaling/bandwidth-limit", FINDING_SCALING_LAW,
     "cores,seconds; 1=8; 2=4; 4=2; 8=1; 16=1; 32=1; 64=1", 8, 0.01,
     .figures = "knee_from: 8; knee_to: 16; no serial_fraction"},
    {"scaling/jagged", FINDING_SCALING_LAW,
     "cores,seconds; 1=1; 2=5; 4=0.3; 8=4; 16=0.2; 32=5; 64=0.3", 8, 0.01,
     .figures = "no law; no serial_fraction", .is_minor = true},
    {"scaling/too-few", FINDING_SCALING_LAW, "cores,seconds; 1=100; 2=55; 4=32.5", 1, 0,
     .figures = "core_counts: 3", .is_minor = true},
    {"scaling/no-cores", FINDING_SCALING_LAW, "size,seconds; 1=1; 2=2; 4=4; 8=8", 8, 0.01,
     .figures = NULL},

    {"growth/square", FINDING_GROWTH, "n,seconds; 100=1; 200=4; 400=16; 800=64", 1, 0,
     .figures = "order: about n²; exponent: 2"},
    {"growth/other-power", FINDING_GROWTH, "size,seconds; 100=1; 400=8; 1600=64; 6400=512", 1, 0,
     .figures = "order: about n^1.5"},
    {"growth/narrow", FINDING_GROWTH, "size,seconds; 100=1; 101=1.01; 102=1.02; 103=1.03", 1, 0,
     .figures = "order: about n"},
    {"growth/behind-a-constant", FINDING_GROWTH,
     "size,seconds; 16=2.077; 32=2.307; 64=3.229; 128=6.915; 256=21.66; 512=80.64", 8, 0.01,
     .figures = "order: about n²; exponent: 2"},
    {"growth/cache", FINDING_GROWTH,
     "size,seconds; 10=1; 20=2; 40=4; 80=24; 160=48; 320=96; 640=192", 8, 0.01,
     .figures = "order: about n; exponent: 1"},
    {"growth/leaves-its-cache", FINDING_GROWTH,
     "size,seconds; 32=1; 64=4; 128=16; 256=64; 512=256; 1024=1024; 2048=8192", 8, 0.001,
     .figures = "order: about n²; exponent: 2"},
    {"growth/trails-its-work", FINDING_GROWTH,
     "size,seconds,work; 64=26,4096; 128=56,16384; 256=91,65536; 512=270,262144", 8, 0.05,
     .figures = "work_exponent: 2; order: no clear law"},
    {"growth/rate-has-fallen", FINDING_GROWTH,
     "size,seconds,work; 64=1,4096; 128=2,16384; 256=4,65536; 512=80,262144; 1024=160,1048576; "
     "2048=320,4194304",
     8, 0.01, .figures = "no work_exponent"},
    {"growth/jumps-and-trails", FINDING_GROWTH,
     "size,seconds,work; 1=1,1; 2=2,4; 4=64,16; 8=128,64; 16=256,256; 32=512,1024", 8, 0.01,
     .figures = "order: no clear law"},
    {"growth/exponential", FINDING_GROWTH,
     "size,seconds; 2=4; 4=16; 8=256; 12=4096; 16=65536; 24=16777216", 8, 0.001,
     .figures = "order: no clear law", .is_minor = true},
    {"growth/level", FINDING_GROWTH, "size,seconds; 10=1; 20=1.1; 40=0.9; 80=1", 1, 0,
     .figures = "exponent: -0.029; order: no clear law"},
    {"growth/falls", FINDING_GROWTH, "size,seconds; 10=8; 20=4; 40=2; 80=1", 1, 0,
     .figures = "exponent: -1; order: about 1/n"},
    {"growth/too-few", FINDING_GROWTH, "size,seconds; 100=1; 200=4; 400=16", 1, 0,
     .figures = "long_series: 0", .is_minor = true},
    {"growth/weak", FINDING_GROWTH, "cores,size,seconds; 1,100=2; 2,200=2.1; 4,400=2.2; 8,800=2.5",
     1, 0, .figures = NULL},
    {"growth/no-sizes", FINDING_GROWTH, AMDAHL, 8, 0.01, .figures = NULL},

    {"efficiency/weak", FINDING_EFFICIENCY, "cores,size,seconds; 1,10=4; 2,20=4.5; 4,40=5", 8,
     0.001, .figures = "efficiency: 0.8", .subject = "cores = 4"},
    {"efficiency/variants", FINDING_EFFICIENCY, "variant,cores,seconds; a,1=4; a,2=2; b,1=4; b,2=4",
     8, 0.001, .figures = "efficiency of a: 1; efficiency of b: 0.5"},
    {"efficiency/one-count", FINDING_EFFICIENCY, "variant,cores,seconds; a,4=1; b,4=2", 8, 0.01,
     .figures = NULL},

    {"fall/one-step", FINDING_FALL, "cores,seconds; 1=64; 2=32; 4=16.16; 8=15.09; 16=7.8", 8, 0.01,
     .figures = "from: 0.99; to: 0.53; last: 0.513", .subject = "cores = 8"},
    {"fall/and-recovery", FINDING_FALL, "cores,seconds; 1=64; 2=32; 4=32; 8=8", 1, 0,
     .figures = "from: 1; to: 0.5", .lacks_interval = true},
    {"fall/gradual-and-weak", FINDING_FALL, "cores,size,seconds; 1,1=7; 2,2=8; 4,4=9; 8,8=10", 8,
     0.001, .figures = "from: 1; to: 0.7"},
    {"fall/within-noise", FINDING_FALL, "cores,seconds; 1=8; 2=4; 4=3", 3, 0.5, .figures = NULL},
    {"fall/slight", FINDING_FALL, "cores,seconds; 1=8; 2=4.2; 4=2.4", 8, 0.01, .figures = NULL},

    {"superlinear/cache", FINDING_SUPERLINEAR, "cores,seconds; 1=28; 2=14; 4=3; 8=2", 8, 0.001,
     .figures = "efficiency: 2.33; no first", .subject = "cores = 4"},
    {"superlinear/slow-base", FINDING_SUPERLINEAR,
     "variant,threads,seconds; serial,1=16; omp,1=8; omp,2=4.2", 8, 0.001,
     .figures = "efficiency: 1.9; first: 2"},
    {"superlinear/within-noise", FINDING_SUPERLINEAR, "cores,seconds; 1=8; 2=3.3", 3, 0.5,
     .figures = NULL},

    {"machines/by-node", FINDING_MACHINES, MACHINES "b,2=2; a,4=2.5", 8, 0.001,
     .figures = "value: 2; gain: 2.5", .subject = "machine = b and nodes = 2"},
    {"machines/none-alike", FINDING_MACHINES, "machine,nodes,seconds; a,1=9; a,2=5; b,4=1; b,8=1",
     8, 0.001, .figures = NULL},

    {"energy/disagrees", FINDING_ENERGY, JOULES "1=8,400; 2=5,300; 4=4,500", 8, 0.001,
     .figures = "time of cores=4: 4; energy of cores=4: 500; time of cores=2: 5; "
                "energy of cores=2: 300"},
    {"energy/agrees", FINDING_ENERGY, JOULES "1=8,400; 2=5,300", 8, 0.001, .figures = NULL},
    {"energy/times-tie", FINDING_ENERGY, JOULES "2=4.01,300; 4=4,500", 8, 0.1, .figures = NULL},
    {"energy/one-sample", FINDING_ENERGY, JOULES "2=5,300; 4=4,500", 1, 0, .figures = NULL},

    {"outliers/two-disks", FINDING_OUTLIERS, DISKS "f=1.4; g=1.3", 8, 0.01,
     .figures = "value of f: 1.4; value of g: 1.3; no value of a"},
    {"outliers/among-three", FINDING_OUTLIERS, "disk,seconds; a=1; b=1.4; c=1.01", 8, 0.01,
     .figures = "value of b: 1.4"},
    {"outliers/none", FINDING_OUTLIERS, DISKS "f=1.05", 8, 0.01, .figures = NULL},

    {"hosts/two-slow", FINDING_HOSTS, "host,seconds; a=1; b=1.01; c=0.99; d=1; e=1; f=1.4; g=1.3",
     8, 0.01, .figures = "seconds of f: 1.4; seconds of g: 1.3; no seconds of b"},

    {"overhead/waiting", FINDING_OVERHEAD, PHASES "2=4,3,1", 8, 0.01,
     .figures = "share of compute_seconds: 0.75; share of wait_seconds: 0.25",
     .subject = "cores = 2"},
    {"overhead/one-sample", FINDING_OVERHEAD,
     "cores,seconds,compute_seconds,halo_seconds,wait_seconds; 1=4,4,0,0; 2=4,2,1.5,0.5", 1, 0,
     .figures = "share of halo_seconds: 0.375", .lacks_interval = true, .is_minor = true},
    {"overhead/slight", FINDING_OVERHEAD, PHASES "2=2,1.99,0.01", 8, 0.01, .figures = NULL},
    {"overhead/none", FINDING_OVERHEAD, PHASES "2=3,3,0", 8, 0.01, .figures = NULL},

    {"bound/ceiling", FINDING_BOUND,
     "variant,seconds,bytes,ceiling_bandwidth; a=2,4e9,8e9; b=4,4e9,8e9", 8, 0.001,
     .figures = "value: 2e9; bound: 8e9; share: 0.25"},
    {"bound/passed", FINDING_BOUND, "variant,seconds,bytes,ceiling_bandwidth; a=1,3e9,1e9", 8,
     0.001, .figures = "value: 3e9; bound: 1e9; no share"},
    {"bound/none", FINDING_BOUND, "variant,seconds,bytes; a=2,4e9", 8, 0.001, .figures = NULL},

    {"range/sizes", FINDING_RANGE, "size,seconds; 1=2; 2=3", 1, 0,
     .figures = "lowest: 2; highest: 3", .subject = "size = 1"},
    {"range/beside-a-winner", FINDING_RANGE, "variant,seconds; a=2; b=3", 8, 0.01, .figures = NULL},

    {"forecast/nothing-asked", FINDING_FORECAST, AMDAHL, 8, 0.01, .figures = NULL},
    {"behaviour/no-time-series", FINDING_BEHAVIOUR, AMDAHL, 8, 0.01, .figures = NULL},
};

static void try_example(gconstpointer data) {
    const struct example *example = data;
    g_autoptr(Study) study = study_with(example->points, example->samples, example->noise);
    g_autoptr(GPtrArray) findings = findings_of(study);
    guint count = 0;
    for (guint i = 0; i < findings->len; i++)
        count += ((const struct finding *)findings->pdata[i])->kind == example->kind;
    const struct finding *finding = first_of(findings, example->kind);
    if (count != (example->figures ? 1U : 0U)) {
        g_test_fail_printf("%u findings: %s", count, finding ? finding->text : "");
        return;
    }
    if (!finding)
        return;
    assert_figures(finding, example->figures);
    if (finding->lacks_interval != example->lacks_interval ||
        finding->is_minor != example->is_minor ||
        !g_str_equal(finding->doubts, example->doubts ? example->doubts : ""))
        g_test_fail_printf("wrongly sure, minor or in doubt: %s", finding->text);
    if (example->subject && finding->subject != point_of(study, example->subject))
        g_test_fail_printf("not about %s: %s", example->subject, finding->text);
}

/* The only test of wording: a sentence gives its finding's figures. */
static void sentences_state_their_figures(void) {
    static const struct {
        enum finding_kind kind;
        const char *points, *text;
    } cases[] = {
        {FINDING_BEST, "cores,seconds,oversubscribed; 1=2,no; 2=1,yes",
         "The fastest is cores=2, with 1.00 s: a speed-up of 2.00 over the base (cores=1, 2.00 s), "
         "at 100% efficiency. It is 2.00× as fast as the next, cores=1."},
        {FINDING_LIMITS, "variant,threads,seconds; " FROM_4_THREADS,
         "on up to 256 threads is forecast as 5.35× (4.43 to 9.86), relative to 4 threads. "
         "Efficiency falls to a half at about 26 threads (19 to 30)."},
        {FINDING_LIMITS, "cores,seconds; 1=100; 2=99; 4=50.1; 8=32; 16=24", "3 cores (2 to 4)."},
        {FINDING_LIMITS, "cores,seconds; 1=64; 2=34; 4=21; 8=15; 16=14; 32=7", "are not forecast"},
        {FINDING_GROWTH, "size,seconds; 100=1; 200=4; 400=16; 800=64",
         "growth of time with n = size is about n² (exponent 2.00)."},
        {FINDING_GROWTH, "size,seconds; 10=1; 20=1.1; 40=0.9; 80=1", "It may be constant."},
        {FINDING_GROWTH, "size,seconds; 10=1; 20=2; 40=4; 80=24; 160=48; 320=96",
         "about n (exponent 1.00), apart from a jump of 6.00× between size=40 and size=80."},
        {FINDING_GROWTH, "n,seconds; 100=1; 200=4; 400=16; 800=64", "with n is about n²"},
        {FINDING_SCALING_LAW, "cores,size,seconds; 1,1=0.4; 2,2=0.4; 4,4=0.4; 8,8=0.4",
         "The time is best described by a constant 400 ms."},
        {FINDING_CROSSING, TWO_SIZES "a,99=9; b,99=5",
         "b overtakes a between size=10 and size=99."},
        {FINDING_RANGE, "variant,seconds; a=55", "The program takes 55.0 s."},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Study) study = study_with(cases[i].points, 1, 0);
        g_autoptr(GPtrArray) findings = findings_of(study);
        const char *text = first_of(findings, cases[i].kind)->text;
        if (!strstr(text, cases[i].text))
            g_test_fail_printf("no \"%s\" in: %s", cases[i].text, text);
    }
}

/* Allowing for all eight comparisons, 64 nodes would be a tie too. */
static void intervals_that_part_are_no_tie(void) {
    g_autoptr(Study) study = study_of(
        "nodes,seconds\n1,770\n1,790\n2,388\n2,394\n4,198\n4,202\n8,102\n8,104\n16,56\n16,58\n"
        "32,32\n32,33\n64,21.6\n64,22\n128,14\n128,15.2\n256,10.8\n256,11.6\n");
    g_autoptr(GPtrArray) findings = findings_of(study);
    assert_figures(first_of(findings, FINDING_BEST), "ties: 1");
}

/* Two variants drift alike, and the second has its rounds so much later. */
static struct study *study_under_drift(int later) {
    g_autoptr(GString) csv = g_string_new("variant,round,seconds\n");
    for (int round = 1; round <= 40; round++)
        g_string_append_printf(csv, "a,%d,%d\nb,%d,%d\n", round, 1000 + 2 * round, round + later,
                               2000 + 4 * round);
    return study_of(csv->str);
}

static void drift_qualifies_a_finding(void) {
    g_autoptr(Study) paired = study_under_drift(0), apart = study_under_drift(40);
    g_autoptr(GPtrArray) of_paired = findings_of(paired), of_apart = findings_of(apart);
    const struct finding *best = first_of(of_paired, FINDING_BEST);
    const struct estimate gain = figure_of(best, "gain")->value;
    g_assert_true(gain.low == 2 && gain.high == 2); /* so exact only in pairs */
    g_assert_true(best->is_paired);
    g_assert_cmpstr(best->doubts, ==, "");
    g_assert_cmpstr(first_of(of_apart, FINDING_BEST)->doubts, ==, "drifting");
}

static guint count_in(const char *text, const char *part) {
    g_auto(GStrv) pieces = g_strsplit(text, part, 0);
    return g_strv_length(pieces) - 1;
}

static void a_caveat_is_said_once(void) {
    g_autoptr(GString) points = g_string_new("experiment,cores,seconds,oversubscribed");
    for (int i = 0; i < 6; i++)
        g_string_append_printf(points, "; e%d,1=%d,no; e%d,2=1,yes", i, i + 2, i);
    g_autoptr(Study) study = study_with(points->str, 1, 0);
    g_autofree char *report = report_of(study);
    g_assert_cmpuint(count_in(report, "The fastest is"), ==, 6);
    g_assert_cmpuint(count_in(report, "note 1 and note 2."), >=, 6);
    g_assert_cmpuint(count_in(report, "marked oversubscribed, so it may not hold"), ==, 1);
    g_assert_cmpuint(count_in(report, "had to share cores"), ==, 1);
    g_assert_cmpuint(count_in(report, "too few samples"), ==, 1);
    g_assert_cmpuint(count_in(report, "to fit a law of scaling"), ==, 1);
}

/* Five winners lead, and only the sixth has too few samples. */
static void a_note_follows_the_findings_that_cite_it(void) {
    g_autoptr(GString) csv = g_string_new("experiment,variant,seconds\nlast,a,1\nlast,b,2\n");
    for (int i = 0; i < 30; i++)
        g_string_append_printf(csv, "e%d,a,1\ne%d,b,2\n", i % 5, i % 5);
    g_autoptr(Study) study = study_of(csv->str);
    g_autofree char *report = report_of(study);
    g_assert_true(strstr(report, "Note 1.") > strstr(report, "## last"));
}

/* Every study of the tests is checked in this way, so the check must be able to fail. */
static void a_wrong_figure_is_noticed(void) {
    static const char *const edits[][3] = {
        {"with 1.00 s", "with 1.10 s", "1.10 s is in no table"},
        {"with 1.00 s", "with 500 ms", "500 ms is in no table"}, /* that of another size */
        {"speed-up of 1.50", "speed-up of 1.5", "1.5 is in no table"},
        {"at 75%", "at 5%", "5% is in no table"},
        {"1.50× as", "1.60× as", "1.60× is in no table"},
        {"1.50× as", "1.50× (1.6 to 1.7) as", "outside its interval"},
        {"See Table 1", "See Figure 1", "1.00 s is in no table"},
    };
    g_autoptr(Study) study =
        study_with("size,cores,seconds; 1,1=0.9; 1,2=0.5; 3,1=1.5; 3,2=1", 1, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(edits); i++) {
        g_autofree char *right = report_of(study);
        g_autoptr(GString) report = g_string_new(right);
        g_assert_cmpuint(g_string_replace(report, edits[i][0], edits[i][1], 1), ==, 1);
        g_autofree char *fault = claims_check(report->str);
        if (!fault || !strstr(fault, edits[i][2]))
            g_test_fail_printf("%s gave: %s", edits[i][1], fault ? fault : "no fault");
    }
}

static void five_lead_and_differ(void) {
    g_autoptr(GString) points = g_string_new("variant,cores,seconds");
    for (int variant = 0; variant < 8; variant++)
        for (int cores = 1; cores <= 32; cores *= 2)
            g_string_append_printf(points, "; v%d,%d=%g", variant, cores,
                                   10.0 / cores + 0.1 * (variant + 1) * cores);
    g_autoptr(Study) study = study_with(points->str, 8, 0.01);
    g_autoptr(GPtrArray) findings = findings_of(study);
    const struct finding *const *found = (const struct finding *const *)findings->pdata;
    for (guint i = 0; i < findings->len; i++)
        g_assert_cmpint(found[i]->leads, ==, i < MOST_LEADING_FINDINGS);
    g_assert_true(found[0]->kind == FINDING_BEST &&
                  found[0]->subject == point_of(study, "variant = v0 and cores = 8"));
    g_assert_true(found[1]->kind == FINDING_SLOWDOWN &&
                  found[1]->subject == point_of(study, "variant = v7 and cores = 32"));
    g_assert_cmpint(found[2]->kind, ==, FINDING_SCALING_LAW);
    g_assert_cmpstr(found[2]->chart, ==, "timings-time-cores");
}

static void a_forecast_has_its_cost_and_next_point(void) {
    g_autoptr(Study) study = study_with(AMDAHL, 1, 0);
    g_assert_true(predictions_make(study, (const char *[]){"cores=128,360", NULL}, NULL));
    g_autoptr(GPtrArray) findings = findings_of(study);
    const struct finding *finding = first_of(findings, FINDING_FORECAST);
    assert_figures(finding, "value of cores=360: 10.25; hours of cores=360: 1.025; next: cores=64");
}

/* With the seeds 1, 2 and 3, the prey peaks at 90, 100 and 110, and dies out at step 30. */
static void a_time_series_is_summed_up_over_seeds(void) {
    g_autoptr(Study) study = study_with("seed,seconds; 1=1; 2=1; 3=1", 1, 0);
    struct results *results = study->sources->pdata[0];
    g_free(results->folder);
    results->folder = g_dir_make_tmp("findings-XXXXXX", NULL);
    for (guint i = 0; i < results->points->len; i++) {
        g_autofree char *folder = results_output_folder(results, results->points->pdata[i]);
        g_autofree char *path = g_build_filename(folder, "census.csv", NULL);
        g_autofree char *csv =
            g_strdup_printf("step,prey\n0,50\n10,%u\n20,20\n30,0\n", 90 + 10 * i);
        g_assert_true(files_make_folder(folder, NULL) &&
                      text_write_file(path, csv, strlen(csv), NULL));
    }
    g_autoptr(GPtrArray) findings = findings_of(study);
    files_remove_tree(results->folder);
    const struct finding *finding = first_of(findings, FINDING_BEHAVIOUR);
    assert_figures(finding, "seeds: 3; peak of prey: 100; dies_at of prey: 30; no level");
}

enum { ROWS = 200 };

static struct behaviour behaviour_by(double (*curve)(double)) {
    double rows[ROWS][2];
    for (int i = 0; i < ROWS; i++) {
        rows[i][0] = 10 * i;
        rows[i][1] = curve(i);
    }
    return behaviour_of(&rows[0][0], &rows[0][1], 2, ROWS);
}

static double boom_and_bust(double i) {
    return fmax(0, 100 - 2 * fabs(i - 30));
}

static double saturating(double i) {
    return 70 * (1 - exp(-i / 10)) + sin(i);
}

static double creeping(double i) {
    return 100 + i / 10;
}

static double cycling(double i) {
    return 50 + 30 * sin(i * G_PI / 20);
}

static void curves_are_described(void) {
    struct behaviour found = behaviour_by(boom_and_bust);
    g_assert_true(found.peak == 100 && found.peak_at == 300 && found.dies_at == 800);
    g_assert_true(isnan(found.level));
    found = behaviour_by(saturating);
    g_assert_cmpfloat_with_epsilon(found.level, 70, 0.1);
    g_assert_cmpfloat_with_epsilon(found.settles_at, 300, 40);
    g_assert_true(isnan(found.peak) && isnan(found.dies_at));
    found = behaviour_by(creeping);
    g_assert_true(isnan(found.peak) && isnan(found.dies_at) && isnan(found.level));
    found = behaviour_by(cycling);
    g_assert_true(found.peaks == 5 && isnan(found.level));
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(examples); i++) {
        g_autofree char *path = g_strconcat("/findings/", examples[i].name, NULL);
        g_test_add_data_func(path, &examples[i], try_example);
    }
    g_test_add_func("/findings/sentences", sentences_state_their_figures);
    g_test_add_func("/findings/forecast/cost", a_forecast_has_its_cost_and_next_point);
    g_test_add_func("/findings/behaviour/seeds", a_time_series_is_summed_up_over_seeds);
    g_test_add_func("/findings/best/parted", intervals_that_part_are_no_tie);
    g_test_add_func("/findings/notes", a_caveat_is_said_once);
    g_test_add_func("/findings/notes-place", a_note_follows_the_findings_that_cite_it);
    g_test_add_func("/findings/check", a_wrong_figure_is_noticed);
    g_test_add_func("/findings/drift", drift_qualifies_a_finding);
    g_test_add_func("/findings/leading", five_lead_and_differ);
    g_test_add_func("/findings/curves", curves_are_described);
    return g_test_run();
}
