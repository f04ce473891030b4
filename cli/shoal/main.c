/* The `shoal` command: finds the subcommand, or the program of that name beside itself. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "cli/shoal/commands.h"
#include "common/embedded.h"
#include "common/error.h"
#include "common/files.h"
#include "common/text.h"
#include "jobs/workloads/driver.h"
#include "jobs/workloads/workloads.h"

static const struct command {
    const char *name;
    int (*run)(int argc, char **argv); /* NULL for a program that a build may lack */
    const char *summary;               /* NULL for what people do not type */
} commands[] = {
    {"init", command_init, "write a commented sweep to start from"},
    {"plan", command_plan, "list a sweep's points and its cost"},
    {"run", command_run, "run a sweep here, and report"},
    {"submit", command_submit, "send a sweep to SLURM"},
    {"status", command_status, "show what is done, running, pending or failed"},
    {"cancel", command_cancel, "end a sweep's jobs"},
    {"import", command_import, "make launches of logs that you have already"},
    {"drop", command_drop, "take unwanted points out of a results folder"},
    {"report", command_report, "draw the charts and the report, from results or any CSV"},
    {"compare", command_compare, "show which points got faster or slower"},
    {"race", command_race, "find out which command is fastest"},
    {"history", command_history, "find the runs at which a point became slower or faster"},
    {"list", command_list, "list workloads, variants and keys"},
    {"doctor", command_doctor, "check MPI, SLURM and the other tools on this machine"},
    {"watch", NULL, "see the ocean live"},
    {"play", NULL, "play the snake game"},
    {"work", command_work, NULL},
};

const char **flags_parse(const struct usage *usage, int argc, char **argv, GError **error) {
    g_autoptr(GOptionContext) context = g_option_context_new(usage->operands);
    g_autofree char *example =
        usage->example ? g_strconcat("Example:\n    ", usage->example, NULL) : NULL;
    g_option_context_set_summary(context, usage->summary);
    g_option_context_set_description(context, example);
    if (usage->import)
        import_add_flags(context, usage->import);
    for (size_t i = 0; i < G_N_ELEMENTS(usage->flags); i++)
        if (usage->flags[i])
            g_option_context_add_main_entries(context, usage->flags[i], NULL);
    g_autofree char **rest = g_new0(char *, (size_t)argc + 1);
    memcpy(rest, argv, (size_t)argc * sizeof *argv);
    g_autoptr(GError) cause = NULL;
    if (!g_option_context_parse(context, &argc, &rest, &cause)) {
        bad_input(error, "shoal %s: %s; see --help", argv[0], cause->message);
        return NULL;
    }
    const char **operands = g_new0(const char *, (size_t)argc);
    for (int from = 1, to = 0; from < argc; from++)
        if (strcmp(rest[from], "--") != 0)
            operands[to++] = rest[from];
    return operands;
}

static void print_help(FILE *out) {
    fputs("Usage: shoal COMMAND [ARGUMENTS]\n\n"
          "Turns an INI sweep into a verified scaling study, on this machine or on SLURM.\n\n"
          "Commands:\n",
          out);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        if (commands[i].summary)
            fprintf(out, "  %-9s %s\n", commands[i].name, commands[i].summary);
    fputs("\nShipped workloads; each of these times one launch:\n", out);
    g_autoptr(GPtrArray) all = workloads_describe_all();
    for (guint i = 0; i + 1 < all->len; i++)
        fprintf(out, "  %-9s %s\n", description_workload(all->pdata[i]),
                description_summary(all->pdata[i]));
    fputs("\nEach takes --help. `shoal --version` gives the version and the build.\n"
          "Exit codes: 0 fine; 1 a point failed, results disagree, or a regression;\n"
          "2 bad input; 3 not finished.\n\n"
          "Example:\n    shoal init study && shoal run study.ini\n",
          out);
}

static int unknown_command(const char *name) {
    g_autoptr(GPtrArray) all = workloads_describe_all();
    g_autofree const char **names = g_new0(const char *, G_N_ELEMENTS(commands) + all->len);
    for (size_t i = 0; i + 1 < G_N_ELEMENTS(commands) + all->len; i++)
        names[i] = i < G_N_ELEMENTS(commands)
                       ? commands[i].name
                       : description_workload(all->pdata[i - G_N_ELEMENTS(commands)]);
    g_autofree char *hint = g_str_has_suffix(name, ".ini")
                                ? g_strdup("; a sweep is run with `shoal run`")
                                : text_suggest(name, names);
    message("shoal: unknown command \"%s\"%s", name, hint);
    return EXIT_BAD_INPUT;
}

static int dispatch(int argc, char **argv) {
    const struct command *command = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        command = strcmp(argv[0], commands[i].name) == 0 ? &commands[i] : command;
    if (command && command->run) {
        g_autofree char *name = g_strconcat("shoal ", argv[0], NULL);
        g_set_prgname(name);
        return command->run(argc, argv);
    }
    g_autofree char *path = driver_path(argv[0]);
    if (strchr(argv[0], '/') || !g_file_test(path, G_FILE_TEST_EXISTS)) {
        if (!command)
            return unknown_command(argv[0]);
        message("shoal %s is not built, since it needs ncurses; install that and run make again",
                argv[0]);
        return EXIT_BAD_INPUT;
    }
    argv[0] = path;
    execv(path, argv);
    message("cannot start %s: %s", path, g_strerror(errno));
    return EXIT_BAD_INPUT;
}

/* GLib's help has an ellipsis, of which it would make a question mark in the C locale. */
static void print_plainly(const char *text) {
    g_autoptr(GString) plain = g_string_new(text);
    g_string_replace(plain, "…", "...", 0);
    fputs(plain->str, stdout);
}

int main(int argc, char **argv) {
    g_set_print_handler(print_plainly);
    int code = EXIT_FINE;
    const bool asks_help =
        argc > 1 && g_strv_contains((const char *const[]){"--help", "-h", "help", NULL}, argv[1]);
    if (argc < 2) {
        print_help(stderr);
        code = EXIT_BAD_INPUT;
    } else if (asks_help && argc > 2) {
        char flag[] = "--help";
        code = dispatch(2, (char *[]){argv[2], flag, NULL});
    } else if (asks_help) {
        print_help(stdout);
    } else if (strcmp(argv[1], "--version") == 0) {
        printf("shoal %s\ncommit %s, %s, %s\n", build_info.version, build_info.commit,
               build_info.compiler, build_info.mpi);
    } else {
        code = dispatch(argc - 1, argv + 1);
    }
    if (fflush(stdout) == 0 && !ferror(stdout))
        return code;
    message("shoal: cannot write the output: %s", g_strerror(errno));
    return code == EXIT_FINE ? EXIT_UNFINISHED : code;
}
