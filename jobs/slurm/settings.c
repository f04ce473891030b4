/* The [slurm] section of a sweep. */
#include "jobs/slurm/settings.h"

#include <math.h>
#include <string.h>

#include "common/error.h"
#include "common/number.h"
#include "common/sweep/values.h"
#include "jobs/slurm/tool.h"
#include "jobs/system/spawn.h"

const struct option_spec slurm_keys[] = {
    {"partition", OPTION_TEXT, ROLE_RESOURCE, SHAPE_SINGLE,
     .help = "the site's default unless set"},
    {"account", OPTION_TEXT, ROLE_RESOURCE, SHAPE_PHRASE, .help = "as for sbatch"},
    {"qos", OPTION_TEXT, ROLE_RESOURCE, SHAPE_PHRASE, .help = "as for sbatch"},
    {"constraint", OPTION_TEXT, ROLE_RESOURCE, SHAPE_PHRASE, .help = "as for sbatch"},
    {"mem", OPTION_TEXT, ROLE_RESOURCE, SHAPE_PHRASE,
     .help = "memory of each node, as for sbatch: 64G"},
    {"time", OPTION_TEXT, ROLE_RESOURCE, SHAPE_PHRASE,
     .help = "the limit of each job, as 30m or as for sbatch; 1h, or the partition's if less"},
    {"exclusive", OPTION_FLAG, ROLE_RESOURCE, SHAPE_SINGLE, .fallback = "yes",
     .help = "take whole nodes, so that nobody else's work disturbs the timings"},
    {"max_nodes", OPTION_COUNT, ROLE_RESOURCE, SHAPE_SINGLE, .min = 1, .max = 1e6,
     .help = "the most nodes for one point; as many as the partition allows unless set"},
    {"cores_per_node", OPTION_COUNT, ROLE_RESOURCE, SHAPE_SINGLE, .min = 1, .max = 1e6,
     .help = "physical cores to use on a node; those of the partition's smallest unless set"},
    {"max_jobs", OPTION_COUNT, ROLE_RESOURCE, SHAPE_SINGLE, .fallback = "32", .min = 1, .max = 1e6,
     .help = "the most jobs and array tasks in the queue at once, besides the report's"},
    {"launcher", OPTION_TEXT, ROLE_RESOURCE, SHAPE_PHRASE, .fallback = "auto",
     .help = "what starts ranks: auto, or srun or an mpirun with any flags"},
    {"options", OPTION_TEXT, ROLE_RESOURCE, SHAPE_PHRASE, .help = "any other flags for sbatch"},
    {0},
};

static bool settle_time(struct record *settings, const char *text, GError **error) {
    double seconds = 0;
    if (!(slurm_parse_time(text, &seconds) || number_parse_duration(text, &seconds)) ||
        !(seconds > 0 && seconds < 1e9))
        return bad_input(error, "time must be a duration such as 30m, 2h or 01:30:00, not \"%s\"",
                         text);
    record_set_real(settings, "time", 60 * ceil(seconds / 60));
    return true;
}

/* SLURM counts in powers of two, and in megabytes where no unit is given. */
static bool settle_memory(struct record *settings, const char *text, GError **error) {
    static const char units[] = "KMGT";
    if (!g_regex_match_simple("^[0-9]{1,12}([KMGT]B?)?$", text, G_REGEX_CASELESS, 0))
        return bad_input(error, "mem must be an amount such as 500M or 64G, not \"%s\"", text);
    char *unit = NULL;
    const double amount = (double)g_ascii_strtoull(text, &unit, 10);
    const char *place = strchr(units, *unit ? g_ascii_toupper(*unit) : 'M');
    record_set_real(settings, "mem_bytes", amount * pow(1024, (double)(place - units + 1)));
    return true;
}

static bool check_options(const char *text, GError **error) {
    static const char *const own[] = {"--array",     "--nodes",    "--job-name", "--output",
                                      "--chdir",     "--wrap",     "--wait",     "--time",
                                      "--partition", "--clusters", NULL};
    g_auto(GStrv) words = spawn_split_words(text, error);
    if (words && **words != '-')
        return bad_input(error, "options takes flags of sbatch such as --mail-type=END, not \"%s\"",
                         *words);
    for (char **word = words; word && *word; word++) {
        g_autofree char *flag = g_strndup(*word, strcspn(*word, "="));
        if (g_strv_contains(own, flag) ||
            (flag[0] == '-' && flag[1] && strchr("aNJoDWtpM", flag[1])))
            return bad_input(
                error, "options cannot hold %s, which Shoal sets itself from the sweep", flag);
        if (strcmp(flag, "hetjob") == 0 || strcmp(flag, ":") == 0 || strcmp(flag, "--") == 0)
            return bad_input(error, "options cannot hold \"%s\"", flag);
    }
    return words;
}

static bool settle(struct record *settings, const char *key, const char *text, GError **error) {
    for (const char *at = text; *at; at++)
        if (g_ascii_iscntrl(*at) && *at != '\t')
            return bad_input(error, "%s holds a control character", key);
    record_set(settings, key, text);
    if (strcmp(key, "time") == 0)
        return settle_time(settings, text, error);
    if (strcmp(key, "mem") == 0)
        return settle_memory(settings, text, error);
    if (strcmp(key, "options") == 0)
        return check_options(text, error);
    if (strcmp(key, "launcher") != 0)
        return true;
    g_auto(GStrv) words = spawn_split_words(text, error);
    return words;
}

struct record *slurm_settings(const struct ini_section *section, GError **error) {
    const struct option_spec *const tables[] = {slurm_keys, NULL};
    g_autoptr(Record) settings = record_create();
    for (guint i = 0; i < section->entries->len; i++) {
        const struct ini_entry *entry = section->entries->pdata[i];
        const struct option_spec *spec = options_find(slurm_keys, entry->key);
        if (!spec) {
            g_autofree char *hint = options_suggest(tables, entry->key);
            bad_input(error, "%s: unknown key \"%s\" in [slurm]%s", entry->place, entry->key, hint);
            return NULL;
        }
        g_autoptr(GPtrArray) values = values_expand(spec, entry, 0, error);
        if (!values)
            return NULL;
        if (values->len && !settle(settings, entry->key, values->pdata[0], error)) {
            g_prefix_error(error, "%s: ", entry->place);
            return NULL;
        }
    }
    options_fill_defaults(tables, settings);
    return g_steal_pointer(&settings);
}

const char *slurm_settings_place(const struct ini_section *section, const char *key) {
    const struct ini_entry *entry = ini_get(section, key);
    return entry ? entry->place : section->place;
}
