/* The flags for sbatch that a user gives in `options`. */
#include "jobs/slurm/flags.h"

#include <getopt.h>
#include <string.h>

#include "common/error.h"
#include "jobs/system/spawn.h"

/* sbatch reads its flags with getopt_long, so the same call knows -xn1, --excl and `-A name`. */
static const char letters[] = "-a:A:b:B:c:C:d:D:e:F:G:hHi:J:k::L:m:M:n:N:o:Op:q:QsS:t:vVw:Wx:";
enum { LONG_ONLY = 256 };

static const struct flag {
    const char *name;
    int has_value, letter;
    const char *instead; /* for a flag that is refused */
} flags[] = {
    {"array", required_argument, 'a', "Shoal makes the arrays; see max_jobs"},
    {"nodes", required_argument, 'N', "each point's nodes decide that; see max_nodes"},
    {"job-name", required_argument, 'J', "Shoal knows its jobs by their names"},
    {"output", required_argument, 'o', "the logs go to the results folder"},
    {"chdir", required_argument, 'D', "set workdir in the experiment"},
    {"wrap", required_argument, 0, "Shoal writes the script"},
    {"wait", no_argument, 'W', "use `shoal submit --wait`"},
    {"test-only", no_argument, 0, "use `shoal submit --dry-run`"},
    {"time", required_argument, 't', "set time in [slurm]"},
    {"partition", required_argument, 'p', "set partition in [slurm]"},
    {"account", required_argument, 'A', NULL},
    {"qos", required_argument, 'q', NULL},
    {"dependency", required_argument, 'd', NULL},
    {"clusters", required_argument, 'M', NULL},
    {"reservation", required_argument, 0, NULL},
    {"constraint", required_argument, 'C', NULL},
    {"exclude", required_argument, 'x', NULL},
    {"nodelist", required_argument, 'w', NULL},
    {"gres", required_argument, 0, NULL},
    {"mincpus", required_argument, 0, NULL},
    {"mem", required_argument, 0, NULL},
    {"mem-per-cpu", required_argument, 0, NULL},
    {"mem-per-gpu", required_argument, 0, NULL},
    {"exclusive", optional_argument, 0, NULL},
    {"oversubscribe", no_argument, 's', NULL},
    {"ntasks", required_argument, 'n', NULL},
    {"ntasks-per-node", required_argument, 0, NULL},
    {"cpus-per-task", required_argument, 'c', NULL},
    {"hint", required_argument, 0, NULL},
    {"threads-per-core", required_argument, 0, NULL},
    {"core-spec", required_argument, 'S', NULL},
};

static const struct flag *flag_of(int code) {
    for (size_t i = 0; i < G_N_ELEMENTS(flags); i++)
        if (code == flags[i].letter || code == LONG_ONLY + (int)i)
            return &flags[i];
    return NULL;
}

static bool check_words(char *const *words, GError **error) {
    if (**words != '-')
        return bad_input(error, "options takes flags of sbatch such as --mail-type=END, not \"%s\"",
                         *words);
    for (; *words; words++)
        if (g_strv_contains((const char *const[]){"hetjob", ":", "--", NULL}, *words))
            return bad_input(error, "options cannot hold \"%s\"", *words);
    return true;
}

struct record *sbatch_flags_parse(const char *text, GError **error) {
    g_autofree char *line = g_strconcat("sbatch ", text, NULL);
    g_auto(GStrv) words = spawn_split_words(line, error);
    if (!words || (words[1] && !check_words(words + 1, error)))
        return NULL;
    struct option table[G_N_ELEMENTS(flags) + 1] = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(flags); i++)
        table[i] = (struct option){flags[i].name, flags[i].has_value, NULL, LONG_ONLY + (int)i};

    g_autoptr(Record) given = record_create();
    const int count = (int)g_strv_length(words);
    opterr = optind = 0;
    for (int code; (code = getopt_long(count, words, letters, table, NULL)) != -1;) {
        const struct flag *flag = flag_of(code);
        if (flag && flag->instead) {
            bad_input(error, "options cannot hold --%s: %s", flag->name, flag->instead);
            return NULL;
        }
        if (flag)
            record_set(given, flag->name, optarg ? optarg : "");
    }
    return g_steal_pointer(&given);
}
