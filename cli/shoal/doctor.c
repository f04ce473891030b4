/* shoal doctor: what this machine offers and lacks, and what to do about that. */
#include "cli/shoal/doctor.h"

#include "cli/shoal/commands.h"
#include "common/error.h"
#include "common/machine.h"
#include "common/number.h"
#include "common/sweep/arguments.h"
#include "jobs/slurm/allocation.h"
#include "jobs/slurm/settings.h"

static const char usage[] =
    "Usage: shoal doctor [key=value ...]\n\n"
    "Tries MPI, binding, SLURM, LIKWID and gnuplot, and says what to do about each that fails. It\n"
    "submits no job; run it inside one to try the compute nodes. Exits 1 if MPI or binding fails.\n"
    "The rest Shoal can do without.\n\n";

static const struct check {
    const char *name;
    struct finding (*run)(struct patient *patient);
    bool is_vital;
} checks[] = {
    {"MPI", doctor_check_mpi, true},          {"binding", doctor_check_binding, true},
    {"SLURM", doctor_check_slurm, false},     {"counters", doctor_check_counters, false},
    {"ceiling", doctor_check_ceiling, false}, {"gnuplot", doctor_check_gnuplot, false},
};

enum { MARGIN = 19, WIDTH = 100 };

/* Continues a line that has reached the margin. */
static void print_wrapped(const char *text) {
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    size_t column = MARGIN;
    for (char **word = words; *word; word++) {
        if (column > MARGIN && column + 1 + strlen(*word) > WIDTH) {
            printf("\n%*s", MARGIN, "");
            column = MARGIN;
        }
        printf("%s%s", column > MARGIN ? " " : "", *word);
        column += strlen(*word) + (column > MARGIN ? 1 : 0);
    }
    putchar('\n');
}

static bool run_check(const struct check *check, struct patient *patient) {
    fflush(stdout);
    const struct finding finding = check->run(patient);
    const char *trouble = check->is_vital ? "FAILED" : "warning";
    printf("%-10s%-9s", check->name, finding.advice ? trouble : "ok");
    print_wrapped(finding.text);
    g_free(finding.text);
    if (finding.advice) {
        printf("%*s", MARGIN, "to do:   ");
        print_wrapped(finding.advice);
    }
    return !finding.advice || !check->is_vital;
}

static int examine(const struct record *keys) {
    g_autofree char *cpu = machine_cpu();
    printf("%s: %s, with %u cores and %s at hand\n\n", g_get_host_name(), cpu, machine_cores(false),
           number_bytes(machine_memory()).text);

    g_auto(GStrv) environment = launcher_environment();
    struct patient patient = {keys, allocation_current(), (const char *const *)environment, NULL};
    bool healthy = true;
    for (size_t i = 0; i < G_N_ELEMENTS(checks); i++)
        healthy &= run_check(&checks[i], &patient);
    launcher_destroy(patient.launcher);
    return healthy ? EXIT_FINE : EXIT_FAILED;
}

int command_doctor(int argc G_GNUC_UNUSED, char **argv) {
    const struct option_spec table[] = {
        *options_find(slurm_keys, "launcher"),
        *options_find(slurm_keys, "partition"),
        *options_find(slurm_keys, "account"),
        *options_find(slurm_keys, "qos"),
        *options_find(slurm_keys, "constraint"),
        {"counters", OPTION_TEXT, ROLE_MEASURING, SHAPE_SINGLE, .fallback = "BRANCH",
         .help = "the LIKWID group to try"},
        {0},
    };
    const char *const *arguments = (const char *const *)argv + 1;
    if (g_strv_contains(arguments, "--help") || g_strv_contains(arguments, "-h")) {
        fputs(usage, stdout);
        options_print_help(table, stdout);
        return EXIT_FINE;
    }
    g_autoptr(GError) error = NULL;
    g_autoptr(Record) keys =
        arguments_parse(arguments, (const struct option_spec *const[]){table, NULL}, &error);
    if (!keys)
        return error_report(error);
    slurm_settings_add_environment(keys);
    return examine(keys);
}
