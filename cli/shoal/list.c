/* `shoal list`: workloads, variants and keys. */
#include "cli/shoal/commands.h"

#include "cli/shoal/flags.h"
#include "common/error.h"
#include "common/keys.h"
#include "common/model/standard_metrics.h"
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
        puts("# Keys\n\nEvery key, as `shoal list` prints it; `make docs` writes this page. [Sweep "
             "files](sweeps.md) "
             "gives the\nsyntax, and [Results](results.md#running-again) the roles. A key can "
             "be swept "
             "unless its values\nsay otherwise.\n");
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
