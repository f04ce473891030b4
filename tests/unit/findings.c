/* Each rule of findings on a study of known truth, and on one where it must stay silent. */
#include "analysis/findings/findings.h"
#include "common/statistics/behaviour.h"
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

/* All that a rule says, or with no rule all that leads. */
static char *said(const struct study *study, const char *rule) {
    g_autoptr(GPtrArray) findings = findings_of(study);
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < findings->len; i++) {
        const struct finding *finding = findings->pdata[i];
        if (rule ? g_str_equal(finding->rule, rule) : finding->leads)
            g_string_append_printf(text, "%s [%s]\n", finding->text,
                                   finding->figure ? finding->figure : "");
    }
    return g_string_free(text, false);
}

#define AMDAHL "cores,seconds; 1=100; 2=55; 4=32.5; 8=21.25; 16=15.625; 32=12.8125"
#define PHASES "cores,seconds,compute_seconds,wait_seconds; 1=4,4,0; "
#define TWO_SIZES "variant,size,seconds; a,10=1; b,10=2; "

static const struct example {
    const char *name, *rule, *points;
    int samples;
    double noise;
    const char *says;  /* NULL if it must be silent */
    const char *never; /* may be NULL */
} examples[] = {
    {"winner", "best", "variant,seconds; a=2; b=3", 8, 0.01, "The fastest is a", "too few"},
    {"winner-by-chance", "best", "variant,seconds; a=2; b=2", 8, 0.1, "cannot be told from",
     "The fastest is a"},
    {"winner-of-one-sample", "best", "variant,seconds; a=2; b=3", 1, 0, "too few samples", NULL},
    {"winner-of-the-largest", "best", TWO_SIZES "c,10=3; a,99=9; b,99=5", 8, 0.01,
     "At size=99, the fastest is b", NULL},
    {"no-rivals", "best", "size,seconds; 1=2; 2=3", 8, 0.01, NULL, NULL},

    {"slowdown", "slowdown", "variant,cores,seconds; a,1=8; a,2=4; b,1=8; b,2=16", 8, 0.001,
     "For b, more cores make it slower: with 2 it is 2.00", "For a"},
    {"level", "slowdown", "cores,seconds; 1=8; 2=4; 4=4; 8=4", 8, 0.05, NULL, NULL},
    {"weak-is-no-slowdown", "slowdown", "cores,size,seconds; 1,10=4; 2,20=5; 4,40=6", 8, 0.01, NULL,
     NULL},

    {"crossing", "crossing", TWO_SIZES "a,99=9; b,99=5", 8, 0.01,
     "b overtakes a between size=10 and size=99. [t", NULL},
    {"absent-rival", "crossing", TWO_SIZES "b,99=5; c,99=7", 8, 0.01, NULL, NULL},
    {"never-ahead", "crossing", "variant,size,seconds; a,10=1; b,10=1; a,99=9; b,99=5", 8, 0.05,
     NULL, NULL},

    {"amdahl", "scaling-law", AMDAHL, 8, 0.001, "serial fraction of 10%", "stop paying"},
    {"peak", "scaling-law", "cores,seconds; 1=100; 2=51; 4=28; 8=19.5; 16=21.25; 32=34.125", 8,
     0.001, "stop paying at about 10.", "serial fraction"},
    {"no-fraction-of-822%", "scaling-law",
     "cores,seconds; 1=1; 2=4.61; 4=6.415; 8=7.3175; 16=7.769", 8, 0.001, "For this series",
     "serial fraction"},
    {"halo-has-no-coherence", "scaling-law", "cores,seconds; 1=80; 4=24; 16=8; 64=3; 256=1.25", 8,
     0.001, "64/cores + 16/cores^0.5", "stop paying"},
    {"bandwidth-limit", "scaling-law", "cores,seconds; 1=8; 2=4; 4=2; 8=1; 16=1; 32=1; 64=1", 8,
     0.01, "the law changes between", "Amdahl"},
    {"jagged", "scaling-law", "cores,seconds; 1=1; 2=5; 4=0.3; 8=4; 16=0.2; 32=5; 64=0.3", 8, 0.01,
     "the nearest law", "fits"},
    {"no-cores", "scaling-law", "size,seconds; 1=1; 2=2; 4=4; 8=8", 8, 0.01, NULL, NULL},

    {"square-behind-a-constant", "growth",
     "size,seconds; 16=2.077; 32=2.307; 64=3.229; 128=6.915; 256=21.66; 512=80.64", 8, 0.01,
     "the term that leads is n²", "to the power"},
    {"cache", "growth", "size,seconds; 10=1; 20=2; 40=4; 80=24; 160=48; 320=96; 640=192", 8, 0.01,
     "changes between size=40 and size=80", "n²"},
    {"square-that-leaves-its-cache", "growth",
     "size,seconds; 32=1; 64=4; 128=16; 256=64; 512=256; 1024=1024; 2048=8192", 8, 0.001,
     "nearest simple law is n². It misses most at size=2048, where the time is 2.00", "no law"},
    {"exponential", "growth", "size,seconds; 2=4; 4=16; 8=256; 12=4096; 16=65536; 24=16777216", 8,
     0.001, "no law of growth", "simple law"},
    {"no-sizes", "growth", AMDAHL, 8, 0.01, NULL, NULL},

    {"efficiency", "efficiency", "cores,size,seconds; 1,10=4; 2,20=4.5; 4,40=5", 8, 0.001,
     "weak-scaling efficiency on 4 cores is 80%", "too few"},
    {"one-count", "efficiency", "variant,cores,seconds; a,4=1; b,4=2", 8, 0.01, NULL, NULL},

    {"overhead", "overhead", PHASES "2=4,3,1", 8, 0.01,
     "75% of its time is compute and 25% waiting", "too few"},
    {"phases-of-one-sample", "overhead", PHASES "2=4,3,1", 1, 0, "only 1 sample", "loses most"},
    {"slight-overhead", "overhead", PHASES "2=2,1.99,0.01", 8, 0.01, NULL, NULL},

    {"bound", "bound", "variant,seconds,bytes,ceiling_bandwidth; a=2,4e9,8e9", 8, 0.001,
     "25% of the ceiling", "too few"},
    {"no-bound", "bound", "variant,seconds,bytes; a=2,4e9", 8, 0.001, NULL, NULL},

    {"range", "range", "size,seconds; 1=2; 2=3", 1, 0, "from 2.00 s (size=1) to 3.00 s (size=2)",
     NULL},
    {"range-beside-a-winner", "range", "variant,seconds; a=2; b=3", 8, 0.01, NULL, NULL},

    {"shared", "shared-cores", "cores,seconds,oversubscribed; 1=2,no; 2=1,yes", 8, 0.01,
     "At 1 of 2", NULL},
    {"not-shared", "shared-cores", "cores,seconds,oversubscribed; 1=2,no; 2=1,no", 8, 0.01, NULL,
     NULL},
    {"in-doubt", "best", "cores,seconds,oversubscribed; 1=2,no; 2=1,yes", 8, 0.01,
     "rests on points marked oversubscribed", NULL},

    {"nothing-asked", "forecast", AMDAHL, 8, 0.01, NULL, NULL},
    {"no-time-series", "behaviour", AMDAHL, 8, 0.01, NULL, NULL},
};

static void try_example(gconstpointer data) {
    const struct example *example = data;
    g_autoptr(Study) study = study_with(example->points, example->samples, example->noise);
    g_autofree char *text = said(study, example->rule);
    if (example->says ? !strstr(text, example->says) : *text)
        g_test_fail_printf("expected \"%s\", found: %s", example->says ? example->says : "", text);
    if (example->never && strstr(text, example->never))
        g_test_fail_printf("found \"%s\" in: %s", example->never, text);
}

/* Two variants drift alike, and the second has its rounds so much later. */
static char *best_under_drift(int later) {
    g_autoptr(GString) csv = g_string_new("variant,round,seconds\n");
    for (int round = 1; round <= 40; round++)
        g_string_append_printf(csv, "a,%d,%d\nb,%d,%d\n", round, 1000 + 2 * round, round + later,
                               2000 + 4 * round);
    g_autoptr(Study) study = study_of(csv->str);
    return said(study, "best");
}

static void drift_qualifies_a_finding(void) {
    g_autofree char *paired = best_under_drift(0), *apart = best_under_drift(40);
    g_assert_nonnull(
        strstr(paired, "It is 2.00× as fast as the next, b")); /* exact only in pairs */
    g_assert_nonnull(strstr(paired, "were paired"));
    g_assert_null(strstr(paired, "drifting"));
    g_assert_nonnull(strstr(apart, "rests on points marked drifting"));
}

static void five_lead_and_differ(void) {
    g_autoptr(GString) points = g_string_new("variant,cores,seconds");
    for (int variant = 0; variant < 8; variant++)
        for (int cores = 1; cores <= 32; cores *= 2)
            g_string_append_printf(points, "; v%d,%d=%g", variant, cores,
                                   10.0 / cores + 0.1 * (variant + 1) * cores);
    g_autoptr(Study) study = study_with(points->str, 8, 0.01);
    g_autofree char *text = said(study, NULL);
    g_auto(GStrv) lines = g_strsplit(g_strchomp(text), "\n", 0);
    g_assert_cmpuint(g_strv_length(lines), ==, MOST_LEADING_FINDINGS);
    g_assert_true(g_str_has_prefix(lines[0], "The fastest is v0, cores=8"));
    g_assert_true(g_str_has_prefix(lines[1], "For v7, more cores make it slower"));
    g_assert_nonnull(strstr(lines[2], "stop paying"));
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
        g_autofree char *path =
            g_strjoin("/", "/findings", examples[i].rule, examples[i].name, NULL);
        g_test_add_data_func(path, &examples[i], try_example);
    }
    g_test_add_func("/findings/drift", drift_qualifies_a_finding);
    g_test_add_func("/findings/leading", five_lead_and_differ);
    g_test_add_func("/findings/curves", curves_are_described);
    return g_test_run();
}
