/* The [slurm] section of a sweep, and the flags for sbatch in its `options`. */
#include "jobs/slurm/settings.h"

#include <getopt.h>
#include <math.h>
#include <string.h>

#include "common/error.h"
#include "common/number.h"
#include "common/sweep/values.h"
#include "common/text.h"
#include "jobs/slurm/commands.h"
#include "jobs/system/spawn.h"

#define SETTING(member) .field = FIELD(struct slurm_settings, member)

const struct option_spec slurm_keys[] = {
    {"partition", OPTION_TEXT, ROLE_RESOURCE, SHAPE_LIST, SETTING(partition),
     .help = "one, or several to choose from; the cluster's default unless set"},
    {"account", OPTION_TEXT, ROLE_RESOURCE, SHAPE_PHRASE, SETTING(account),
     .help = "as for sbatch"},
    {"qos", OPTION_TEXT, ROLE_RESOURCE, SHAPE_PHRASE, SETTING(qos), .help = "as for sbatch"},
    {"constraint", OPTION_TEXT, ROLE_RESOURCE, SHAPE_PHRASE, SETTING(constraint),
     .help = "as for sbatch"},
    {"mem", OPTION_TEXT, ROLE_RESOURCE, SHAPE_PHRASE, SETTING(mem),
     .help = "memory of each node, as for sbatch: 64G"},
    {"time", OPTION_TEXT, ROLE_RESOURCE, SHAPE_PHRASE, SETTING(time),
     .help =
         "the most that a job asks for, as 30m or as for sbatch; the partition's limit unless set"},
    {"exclusive", OPTION_FLAG, ROLE_RESOURCE, SHAPE_SINGLE, SETTING(exclusive), .fallback = "yes",
     .help = "take whole nodes, so that nobody else's work disturbs the timings"},
    {"max_nodes", OPTION_COUNT, ROLE_RESOURCE, SHAPE_SINGLE, SETTING(max_nodes), .min = 1,
     .max = 1e6,
     .help = "the most nodes for one point; as many as the partition allows unless set"},
    {"cores_per_node", OPTION_COUNT, ROLE_RESOURCE, SHAPE_SINGLE, SETTING(cores_per_node), .min = 1,
     .max = 1e6,
     .help = "physical cores to use on a node; unless set, as many as the partition's smallest "
             "node has"},
    {"gpus_per_node", OPTION_COUNT, ROLE_RESOURCE, SHAPE_SINGLE, SETTING(gpus_per_node), .min = 1,
     .max = 1e6, .help = "GPUs to use on a node; those of the node with the fewest unless set"},
    {"max_jobs", OPTION_COUNT, ROLE_RESOURCE, SHAPE_SINGLE, SETTING(max_jobs), .fallback = "32",
     .min = 1, .max = 1e6,
     .help =
         "the most jobs and array tasks in the queue at once, besides those of build and report"},
    {"build", OPTION_CHOICE, ROLE_RESOURCE, SHAPE_SINGLE, SETTING(build), .fallback = "here",
     .choices = "here|job",
     .help = "where submit builds: on this node, or in a job that the others wait for"},
    {"launcher", OPTION_TEXT, ROLE_RESOURCE, SHAPE_PHRASE, SETTING(launcher), .fallback = "auto",
     .help = "what starts ranks: auto, or srun or an mpirun with any flags"},
    {"options", OPTION_TEXT, ROLE_RESOURCE, SHAPE_PHRASE, SETTING(options),
     .help = "any other flags for sbatch; they outrank the keys above"},
    {0},
};

const struct option_spec *slurm_key_at(size_t offset) {
    const struct option_spec *key = slurm_keys;
    while (key->name && key->field.offset != offset)
        key++;
    g_assert(key->name);
    return key;
}

const char *slurm_settings_place(const struct slurm_settings *settings,
                                 const struct option_spec *key) {
    const struct ini_entry *entry = ini_get(settings->section, key->name);
    return entry ? entry->place : settings->section->place;
}

static bool check_memory(const char *name, const char *amount, GError **error) {
    return !amount ||
           g_regex_match_simple("^[0-9]{1,12}([KMGT]B?)?$", amount, G_REGEX_CASELESS, 0) ||
           bad_input(error, "%s must be an amount such as 500M or 64G, not \"%s\"", name, amount);
}

/* SLURM counts in powers of two, and in megabytes where no unit is given. */
double slurm_memory_bytes(const char *amount) {
    static const char units[] = "KMGT";
    char *unit = NULL;
    const double count = (double)g_ascii_strtoull(amount ? amount : "0", &unit, 10);
    const char *place = strchr(units, *unit ? g_ascii_toupper(*unit) : 'M');
    return count * pow(1024, (double)(place - units + 1));
}

/* ---- The flags in `options` ---- */

/* sbatch reads its flags with getopt_long, so the same call knows -xn1, --excl and `-A name`. */
static const char letters[] = "-a:A:b:B:c:C:d:D:e:F:G:hHi:J:k::L:m:M:n:N:o:Op:q:QsS:t:vVw:Wx:";
enum { LONG_ONLY = 256 };

static const struct sbatch_flag {
    const char *name;
    int has_value, letter;
    struct option_field field;
    const char *instead; /* for a flag that is refused */
    enum { FOR_ANY_JOB, FOR_GPUS, COUNTS_GPUS /* in another way than by the node */ } use;
} flags[] = {
    {"array", required_argument, 'a', .instead = "Shoal makes the arrays; see max_jobs"},
    {"nodes", required_argument, 'N', .instead = "each point's nodes decide that; see max_nodes"},
    {"job-name", required_argument, 'J', .instead = "Shoal knows its jobs by their names"},
    {"output", required_argument, 'o', .instead = "the logs go to the results folder"},
    {"chdir", required_argument, 'D', .instead = "set workdir in the experiment"},
    {"wrap", required_argument, 0, .instead = "Shoal writes the script"},
    {"wait", no_argument, 'W', .instead = "use `shoal submit --wait`"},
    {"test-only", no_argument, 0, .instead = "use `shoal submit --dry-run`"},
    {"time", required_argument, 't', .instead = "set time in [slurm]"},
    {"partition", required_argument, 'p', .instead = "set partition in [slurm]"},
    {"account", required_argument, 'A', SETTING(account)},
    {"qos", required_argument, 'q', SETTING(qos)},
    {"dependency", required_argument, 'd', SETTING(dependency)},
    {"clusters", required_argument, 'M', SETTING(clusters)},
    {"reservation", required_argument, 0, SETTING(reservation)},
    {"constraint", required_argument, 'C', SETTING(constraint)},
    {"exclude", required_argument, 'x', SETTING(exclude)},
    {"nodelist", required_argument, 'w', SETTING(nodelist)},
    {"gres", required_argument, 0, SETTING(gres)},
    {"mincpus", required_argument, 0, SETTING(mincpus)},
    {"mem", required_argument, 0, SETTING(mem)},
    {"mem-per-cpu", required_argument, 0, SETTING(mem_per_cpu)},
    {"mem-per-gpu", required_argument, 0, SETTING(mem_per_gpu), .use = FOR_GPUS},
    {"gpus-per-node", required_argument, 0, SETTING(gpus_flag), .use = FOR_GPUS},
    {"cpus-per-gpu", required_argument, 0, .use = FOR_GPUS},
    {"gpu-bind", required_argument, 0, .use = FOR_GPUS},
    {"gpu-freq", required_argument, 0, .use = FOR_GPUS},
    {"gpus", required_argument, 'G', .use = COUNTS_GPUS},
    {"gpus-per-task", required_argument, 0, .use = COUNTS_GPUS},
    {"gpus-per-socket", required_argument, 0, .use = COUNTS_GPUS},
    {"ntasks-per-gpu", required_argument, 0, .use = COUNTS_GPUS},
    {"exclusive", optional_argument, 0, SETTING(exclusive_flag)},
    {"oversubscribe", no_argument, 's', SETTING(oversubscribe_flag)},
    {"ntasks", required_argument, 'n', SETTING(ntasks)},
    {"ntasks-per-node", required_argument, 0, SETTING(ntasks_per_node)},
    {"cpus-per-task", required_argument, 'c', SETTING(cpus_per_task)},
    {"hint", required_argument, 0, SETTING(hint)},
    {"threads-per-core", required_argument, 0, SETTING(threads_per_core)},
    {"core-spec", required_argument, 'S', SETTING(core_spec)},
};

static const struct sbatch_flag *flag_of(int code) {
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

static bool take_flag(struct slurm_settings *settings, const struct sbatch_flag *flag,
                      GError **error) {
    const char *instead = flag->use == COUNTS_GPUS && settings->has_gpus
                              ? "the key gpus decides that, and jobs ask by the node"
                              : flag->instead;
    if (flag->field.type != FIELD_NONE)
        option_store(&(struct option_spec){.field = flag->field}, optarg ? optarg : "", settings);
    return !instead || bad_input(error, "options cannot hold --%s: %s", flag->name, instead);
}

static bool read_flags(struct slurm_settings *settings, GError **error) {
    g_autofree char *line = g_strconcat("sbatch ", settings->options, NULL);
    g_auto(GStrv) words = spawn_split_words(line, error);
    if (!words || (words[1] && !check_words(words + 1, error)))
        return false;
    struct option table[G_N_ELEMENTS(flags) + 1] = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(flags); i++)
        table[i] = (struct option){flags[i].name, flags[i].has_value, NULL, LONG_ONLY + (int)i};

    const int count = (int)g_strv_length(words);
    opterr = optind = 0;
    g_autoptr(GPtrArray) plain = g_ptr_array_new();
    for (int code, at = 1; (code = getopt_long(count, words, letters, table, NULL)) != -1;) {
        const struct sbatch_flag *flag = flag_of(code);
        if (flag && !take_flag(settings, flag, error))
            return false;
        const bool is_for_gpus =
            flag && (flag->use != FOR_ANY_JOB ||
                     (g_str_equal(flag->name, "gres") && slurm_gpus_in(optarg, NULL).count));
        for (; at < optind; at++)
            if (!is_for_gpus)
                g_ptr_array_add(plain, words[at]);
    }
    g_ptr_array_add(plain, NULL);
    g_autofree char *joined = spawn_join_words((const char *const *)plain->pdata);
    settings->options_without_gpus = *joined ? g_intern_string(joined) : NULL;
    return true;
}

/* GPUs that `options` asks for by the node outrank the key. */
static void take_gpu_flags(struct slurm_settings *settings) {
    g_autofree char *gres = settings->gpus_flag ? g_strconcat("gpu:", settings->gpus_flag, NULL)
                                                : g_strdup(settings->gres);
    const struct gpu_gres gpus = slurm_gpus_in(gres, NULL);
    settings->options_ask_for_gpus = gpus.count;
    settings->gpu_type = gpus.type;
    if (gpus.count)
        settings->gpus_per_node = gpus.count;
}

static bool apply_options(struct slurm_settings *settings, GError **error) {
    const char *mem_key = g_steal_pointer(&settings->mem);
    if (!read_flags(settings, error))
        return false;
    take_gpu_flags(settings);
    /* sbatch refuses two ways of asking for memory. */
    if (!settings->mem && !settings->mem_per_cpu && !settings->mem_per_gpu)
        settings->mem = mem_key;
    /* --exclusive=user keeps others off the nodes, but gives a job only the CPUs it asks for. */
    if (settings->exclusive_flag || settings->oversubscribe_flag)
        settings->exclusive = g_strcmp0(settings->exclusive_flag, "") == 0;
    if (settings->hint && !g_str_equal(settings->hint, "multithread"))
        settings->threads_per_core = 1;
    return check_memory("mem", settings->mem, error) &&
           check_memory("mem-per-cpu", settings->mem_per_cpu, error);
}

/* ---- The section ---- */

static bool read_time(const char *text, double *seconds, GError **error) {
    if (!(slurm_parse_time(text, seconds) || number_parse_duration(text, seconds)) ||
        !(*seconds > 0 && *seconds < 1e9))
        return bad_input(error, "time must be a duration such as 30m, 2h or 01:30:00, not \"%s\"",
                         text);
    *seconds = 60 * ceil(*seconds / 60);
    return true;
}

static bool set_key(struct slurm_settings *settings, const struct option_spec *key,
                    const char *text, GError **error) {
    for (const char *at = text; *at; at++)
        if (g_ascii_iscntrl(*at) && *at != '\t')
            return bad_input(error, "%s holds a control character", key->name);
    option_store(key, text, settings);
    if (key == SLURM_KEY(time))
        return read_time(text, &settings->seconds, error);
    if (key == SLURM_KEY(mem))
        return check_memory(key->name, text, error);
    if (key != SLURM_KEY(launcher))
        return true;
    g_auto(GStrv) words = spawn_split_words(text, error);
    return words;
}

bool slurm_settings_read(const struct ini_section *section, bool has_gpus,
                         struct slurm_settings *settings, GError **error) {
    *settings = (struct slurm_settings){.section = section, .has_gpus = has_gpus};
    for (const struct option_spec *key = slurm_keys; key->name; key++)
        option_store(key, key->fallback, settings);
    for (guint i = 0; i < section->entries->len; i++) {
        const struct ini_entry *entry = section->entries->pdata[i];
        const struct option_spec *key = options_find(slurm_keys, entry->key);
        if (!key) {
            g_autofree char *hint =
                options_suggest((const struct option_spec *const[]){slurm_keys, NULL}, entry->key);
            return bad_input(error, "%s: unknown key \"%s\" in [slurm]%s", entry->place, entry->key,
                             hint);
        }
        g_autoptr(GPtrArray) values = values_expand(key, entry, 0, error);
        if (!values)
            return false;
        if (values->len && !set_key(settings, key, values->pdata[0], error)) {
            g_prefix_error(error, "%s: ", entry->place);
            return false;
        }
    }
    if (!settings->options || apply_options(settings, error))
        return true;
    g_prefix_error(error, "%s: ", slurm_settings_place(settings, SLURM_KEY(options)));
    return false;
}

static void take_variable(const char **setting, const char *name) {
    const char *value = g_getenv(name);
    /* A line break would end the #SBATCH line. */
    g_autofree char *line = value && *value ? text_one_line(value) : NULL;
    if (!*setting)
        *setting = g_intern_string(line);
}

void slurm_settings_add_environment(struct slurm_settings *settings) {
    take_variable(&settings->partition, "SBATCH_PARTITION");
    take_variable(&settings->account, "SBATCH_ACCOUNT");
    take_variable(&settings->qos, "SBATCH_QOS");
    take_variable(&settings->reservation, "SBATCH_RESERVATION");
    take_variable(&settings->clusters, "SLURM_CLUSTERS");
    take_variable(&settings->clusters, "SBATCH_CLUSTERS");
}
