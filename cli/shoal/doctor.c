/* shoal doctor: what this machine offers and lacks, and what to do about that. */
#include "cli/shoal/doctor.h"

#include "cli/shoal/commands.h"
#include "common/error.h"
#include "common/machine.h"
#include "common/number.h"
#include "common/sweep/arguments.h"
#include "common/wrap.h"
#include "jobs/allocation/allocation.h"
#include "jobs/slurm/settings.h"

static const char usage[] =
    "Usage: shoal doctor [key=value ...]\n\n"
    "Tries MPI, binding, SLURM, LIKWID and gnuplot, and says what to do about each\n"
    "that fails. It submits no job; run it inside one to try the compute nodes.\n"
    "Exits 1 if MPI or binding fails. Shoal can do without the rest.\n\n";

static const struct check {
    const char *name;
    struct finding (*run)(struct patient *patient);
    bool is_vital;
} checks[] = {
    {"MPI", doctor_check_mpi, true},          {"binding", doctor_check_binding, true},
    {"SLURM", doctor_check_slurm, false},     {"counters", doctor_check_counters, false},
    {"ceiling", doctor_check_ceiling, false}, {"gnuplot", doctor_check_gnuplot, false},
};

enum { MARGIN = 19 };

static void print_row(const char *name, const char *verdict, const char *text) {
    g_autofree char *head = g_strdup_printf("%-10s%-9s", name, verdict);
    wrap_print(stdout, head, text, MARGIN, WRAP_WIDTH);
}

static bool run_check(const struct check *check, struct patient *patient) {
    fflush(stdout);
    const struct finding finding = check->run(patient);
    const char *trouble = check->is_vital ? "FAILED" : "warning";
    print_row(check->name, finding.advice ? trouble : "ok", finding.text);
    g_free(finding.text);
    if (finding.advice)
        print_row("", "to do:", finding.advice);
    return !finding.advice || !check->is_vital;
}

static int examine(const struct record *keys) {
    g_autofree char *cpu = machine_cpu();
    g_autofree char *machine =
        g_strdup_printf("%s: %s, with %u cores and %s at hand\n", g_get_host_name(), cpu,
                        machine_cores(false), number_bytes(machine_memory()).text);
    wrap_print(stdout, "", machine, 0, WRAP_WIDTH);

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
    if (arguments_ask_for_help(arguments)) {
        fputs(usage, stdout);
        options_print_help(table, stdout);
        puts("\nExample:\n  shoal doctor partition=compute account=my-project");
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
