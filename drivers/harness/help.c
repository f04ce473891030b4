/* A driver's --help. */
#include "drivers/harness/help.h"

#include "common/keys.h"

/* The shipped drivers are subcommands too. */
static char *as_typed(const struct hosted_workload *workload, const char *program) {
    g_autofree char *base = g_path_get_basename(program);
    return g_str_has_prefix(base, "shoal-") ? g_strconcat("shoal ", workload->driver.name, NULL)
                                            : g_strdup(program);
}

static bool has_ranks(const struct description *description) {
    const struct variant_info *variant = description_variants(description);
    while (variant->name && !(variant->parallel & PARALLEL_RANKS))
        variant++;
    return variant->name != NULL;
}

void help_print(const struct hosted_workload *workload, const char *program,
                const struct help_form *form) {
    const struct description *description = workload->description;
    const struct option_spec *keys = description_keys(description);
    g_autofree char *command = as_typed(workload, program);
    printf("Usage: %s [FILE.ini [SECTION]] [key=value ...]\n", command);
    if (form)
        printf("       %s %s [key=value ...]\n", command, form->usage);
    else
        printf("       %s [VARIANT]%s [key=value ...]\n", command,
               options_find(keys, "size") ? " [SIZE]" : "");
    puts("\nRuns one launch of one point. It prints a table on a terminal, and its rows of\n"
         "timings.csv in a pipe.");
    if (has_ranks(description))
        puts("Start a variant that uses ranks with srun, or with mpirun --bind-to none.");
    putchar('\n');
    description_print_help(description, stdout);
    puts("\nKeys of every workload:");
    options_print_help(launch_keys, stdout);
    options_print_help(round_keys, stdout);
    if (form) {
        printf("\n%s %s\n%s\n", command, form->usage, form->summary);
        options_print_help(form->keys, stdout);
    }
    puts("\nFor other programs:\n"
         "  --describe          print the variants, keys and metrics as CSV\n"
         "  --resolve [--here]  complete or refuse each point on standard input\n"
         "\nExample:");
    if (form && form->example)
        printf("    %s %s\n", command, form->example);
    if (workload->driver.example)
        printf("    %s %s\n", command, workload->driver.example);
    else
        printf("    %s variant=%s\n", command, options_find(keys, "variant")->fallback);
}
