/* The commands for getting started: `list`, `init` and `doctor`. */
#include "cli/shoal/commands.h"

#include "cli/shoal/flags.h"
#include "common/error.h"
#include "common/keys.h"
#include "common/model/metric.h"
#include "common/sweep/arguments.h"
#include "jobs/setup/doctor.h"
#include "jobs/setup/starters.h"
#include "jobs/slurm/settings.h"
#include "jobs/workloads/workloads.h"

static void print_markdown(const struct description *description) {
    printf("## Workload `%s`\n\n%c%s.\n\n", description_workload(description),
           g_ascii_toupper(*description_summary(description)),
           description_summary(description) + 1);
    options_print_markdown(description_keys(description), stdout);
    g_autoptr(GArray) own = g_array_new(true, true, sizeof(struct option_spec));
    for (const struct option_spec *spec = description_metrics(description); spec->name; spec++)
        if (!options_find(standard_metrics, spec->name))
            g_array_append_vals(own, spec, 1);
    if (own->len) {
        printf("\nIt also measures:\n\n");
        options_print_markdown(&g_array_index(own, struct option_spec, 0), stdout);
    }
}

static void print_shared_keys(bool is_markdown) {
    static const struct {
        const char *title;
        const struct option_spec *table;
    } parts[] = {{"Keys of every workload", launch_keys},
                 {"Keys of a sweep", sweep_keys},
                 {"Keys of [slurm]", slurm_keys},
                 {"What Shoal itself measures", standard_metrics}};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        printf(is_markdown ? "\n## %s\n\n" : "\n%s:\n", parts[i].title);
        (is_markdown ? options_print_markdown : options_print_help)(parts[i].table, stdout);
    }
}

int command_list(int argc, char **argv) {
    gboolean is_markdown = false;
    const GOptionEntry flags[] = {
        {"markdown", 0, 0, G_OPTION_ARG_NONE, &is_markdown, "Print the tables of the key reference",
         NULL},
        {0},
    };
    const struct usage usage = {
        "[WORKLOAD...]",
        "Lists the workloads with their variants, keys and metrics, and then the keys\n"
        "that all share. The workload `command` is your own program.",
        {flags},
        "shoal list command"};
    g_autoptr(GError) error = NULL;
    g_autofree const char **names = flags_parse(&usage, argc, argv, &error);
    if (!names)
        return error_report(error);
    g_autoptr(GPtrArray) descriptions =
        *names ? g_ptr_array_new_with_free_func((GDestroyNotify)description_destroy)
               : workloads_describe_all();
    for (const char **name = names; *name; name++) {
        g_ptr_array_add(descriptions, workload_describe(*name, NULL, &error));
        if (error)
            return error_report(error);
    }
    if (is_markdown)
        puts("# Keys\n\n"
             "Every key, as `shoal list` prints it; `make docs` writes this page. "
             "[Sweep files](sweeps.md) gives the\n"
             "syntax, and [Results](results.md#running-again) the roles. "
             "A key can be swept unless its values\n"
             "say otherwise.\n");
    for (guint i = 0; i < descriptions->len; i++) {
        if (i)
            putchar('\n');
        if (is_markdown)
            print_markdown(descriptions->pdata[i]);
        else
            description_print_help(descriptions->pdata[i], stdout);
    }
    print_shared_keys(is_markdown);
    return EXIT_FINE;
}

int command_init(int argc, char **argv) {
    g_autofree char *from = NULL;
    gboolean is_kernel = false;
    const GOptionEntry flags[] = {
        {"from", 0, 0, G_OPTION_ARG_FILENAME, &from,
         "The sweep to copy; else NAME's own, or ocean-strong", "SWEEP"},
        {"kernel", 0, 0, G_OPTION_ARG_NONE, &is_kernel,
         "Write the folder NAME, for a kernel of your own", NULL},
        {0},
    };
    g_auto(GStrv) shipped = starter_sweep_names();
    g_autofree char *list = g_strjoinv("\n  ", shipped);
    g_autofree char *summary =
        g_strconcat("Writes NAME.ini, a commented sweep to start from. The shipped sweeps are:\n  ",
                    list, NULL);
    const struct usage usage = {"NAME", summary, {flags}, "shoal init melt --from lammps"};
    g_autoptr(GError) error = NULL;
    g_autofree const char **operands = flags_parse(&usage, argc, argv, &error);
    if (!operands)
        return error_report(error);
    const bool written =
        !operands[0] || operands[1] ? bad_input(&error, "shoal init: give one NAME. %s", summary)
        : is_kernel && from ? bad_input(&error, "shoal init: give --kernel or --from, not both")
        : is_kernel         ? starter_write_kernel(operands[0], &error)
                            : starter_write_sweep(operands[0], from, &error);
    return written ? EXIT_FINE : error_report(error);
}

int command_doctor(int argc G_GNUC_UNUSED, char **argv) {
    const char *const *arguments = (const char *const *)argv + 1;
    if (arguments_ask_for_help(arguments)) {
        puts("Usage: shoal doctor [key=value ...]\n\n"
             "Tries MPI, binding, SLURM, LIKWID and gnuplot, and says what to do about each\n"
             "that fails. It submits no job; run it inside one to try the compute nodes.\n"
             "Exits 1 if MPI or binding fails. Shoal can do without the rest.\n");
        options_print_help(doctor_keys(), stdout);
        puts("\nExample:\n  shoal doctor partition=compute account=my-project");
        return EXIT_FINE;
    }
    g_autoptr(GError) error = NULL;
    g_autoptr(Record) values = arguments_parse(
        arguments, (const struct option_spec *const[]){doctor_keys(), NULL}, &error);
    if (!values)
        return error_report(error);
    return doctor_examine(values) ? EXIT_FINE : EXIT_FAILED;
}
