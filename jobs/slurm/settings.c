/* The [slurm] section of a sweep. */
#include "jobs/slurm/settings.h"

#include <math.h>
#include <string.h>

#include "common/error.h"
#include "common/number.h"
#include "common/sweep/values.h"
#include "common/text.h"
#include "jobs/slurm/flags.h"
#include "jobs/slurm/tool.h"
#include "jobs/system/spawn.h"

const struct option_spec slurm_keys[] = {
    {"partition", OPTION_TEXT, ROLE_RESOURCE, SHAPE_LIST,
     .help = "one, or several to choose from; the site's default unless set"},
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
     .help =
         "the most jobs and array tasks in the queue at once, besides those of build and report"},
    {"build", OPTION_CHOICE, ROLE_RESOURCE, SHAPE_SINGLE, .fallback = "here", .choices = "here|job",
     .help = "where submit builds: on this node, or in a job that the others wait for"},
    {"launcher", OPTION_TEXT, ROLE_RESOURCE, SHAPE_PHRASE, .fallback = "auto",
     .help = "what starts ranks: auto, or srun or an mpirun with any flags"},
    {"options", OPTION_TEXT, ROLE_RESOURCE, SHAPE_PHRASE,
     .help = "any other flags for sbatch; they outrank the keys above"},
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
static bool settle_memory(struct record *settings, const char *key, const char *text,
                          GError **error) {
    static const char units[] = "KMGT";
    if (!g_regex_match_simple("^[0-9]{1,12}([KMGT]B?)?$", text, G_REGEX_CASELESS, 0))
        return bad_input(error, "%s must be an amount such as 500M or 64G, not \"%s\"", key, text);
    char *unit = NULL;
    const double amount = (double)g_ascii_strtoull(text, &unit, 10);
    const char *place = strchr(units, *unit ? g_ascii_toupper(*unit) : 'M');
    g_autofree char *name = g_strconcat(key, "_bytes", NULL);
    record_set_real(settings, name, amount * pow(1024, (double)(place - units + 1)));
    return true;
}

static bool settle_options(struct record *settings, GError **error) {
    g_autoptr(Record) flags = sbatch_flags_parse(record_get(settings, "options"), error);
    if (!flags)
        return false;
    /* --exclusive=user keeps others off the nodes, but gives a job only the CPUs it asks for. */
    const char *exclusive = record_get(flags, "exclusive");
    if (exclusive || record_get(flags, "oversubscribe"))
        record_set(flags, "exclusive", exclusive && !*exclusive ? "yes" : "no");
    if (record_get(flags, "hint") && !record_is(flags, "hint", "multithread"))
        record_set(flags, "threads-per-core", "1");
    /* sbatch refuses two ways of asking for memory. */
    if (record_get(flags, "mem-per-cpu") || record_get(flags, "mem-per-gpu")) {
        record_unset(settings, "mem");
        record_unset(settings, "mem_bytes");
    }
    record_merge(settings, flags);
    static const char *const amounts[] = {"mem", "mem-per-cpu"};
    for (size_t i = 0; i < G_N_ELEMENTS(amounts); i++)
        if (record_get(flags, amounts[i]) &&
            !settle_memory(settings, amounts[i], record_get(flags, amounts[i]), error))
            return false;
    return true;
}

static bool settle(struct record *settings, const char *key, const char *text, GError **error) {
    for (const char *at = text; *at; at++)
        if (g_ascii_iscntrl(*at) && *at != '\t')
            return bad_input(error, "%s holds a control character", key);
    record_set(settings, key, text);
    if (strcmp(key, "time") == 0)
        return settle_time(settings, text, error);
    if (strcmp(key, "mem") == 0)
        return settle_memory(settings, key, text, error);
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
    if (record_get(settings, "options") && !settle_options(settings, error)) {
        g_prefix_error(error, "%s: ", slurm_settings_place(section, "options"));
        return NULL;
    }
    options_fill_defaults(tables, settings);
    return g_steal_pointer(&settings);
}

void slurm_settings_add_environment(struct record *settings) {
    static const char *const variables[][2] = {{"partition", "SBATCH_PARTITION"},
                                               {"account", "SBATCH_ACCOUNT"},
                                               {"qos", "SBATCH_QOS"},
                                               {"reservation", "SBATCH_RESERVATION"},
                                               {"clusters", "SLURM_CLUSTERS"},
                                               {"clusters", "SBATCH_CLUSTERS"}};
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++) {
        const char *key = variables[i][0], *value = g_getenv(variables[i][1]);
        /* A line break would end the #SBATCH line. */
        g_autofree char *line = value && *value ? text_one_line(value) : NULL;
        if (line && !record_get(settings, key))
            record_set(settings, key, line);
    }
}

const char *slurm_settings_place(const struct ini_section *section, const char *key) {
    const struct ini_entry *entry = ini_get(section, key);
    return entry ? entry->place : section->place;
}
