/* The keys of a point, and the tables of those that are Shoal's. */
#include "common/keys.h"

#include <math.h>
#include <string.h>

#include "common/number.h"

#define MOST_WORKERS 16777216
#define KEY(member) .field = FIELD(struct keys, member)

const struct option_spec launch_keys[] = {
    {"label", OPTION_TEXT, ROLE_METHOD, KEY(label),
     .help = "a free name for this build or machine"},
    {"cores", OPTION_COUNT, ROLE_RESOURCE, .min = 1, .max = MOST_WORKERS, KEY(cores),
     .help = "processors: threads, ranks, or for hybrid their product"},
    {"ranks", OPTION_COUNT, ROLE_RESOURCE, .min = 1, .max = MOST_WORKERS, KEY(ranks),
     .help = "MPI ranks, instead of cores"},
    {"threads", OPTION_COUNT, ROLE_RESOURCE, .min = 1, .max = MOST_WORKERS, KEY(threads),
     .help = "threads of each rank; 2 for hybrid unless set"},
    {"nodes", OPTION_COUNT, ROLE_RESOURCE, .min = 1, .max = MOST_WORKERS, KEY(nodes),
     .help = "nodes; as few as hold the ranks unless set"},
    {"ranks_per_node", OPTION_COUNT, ROLE_RESOURCE, .min = 1, .max = MOST_WORKERS,
     .shorthand = true, KEY(ranks_per_node),
     .help = "ranks on each node; as many as fit unless set"},
    {"gpus", OPTION_COUNT, ROLE_RESOURCE, .min = 1, .max = MOST_WORKERS, .yields = true, KEY(gpus),
     .help = "GPUs in all; each gets a rank, and a program without MPI gets them all"},
    {"ranks_per_gpu", OPTION_COUNT, ROLE_RESOURCE, .fallback = "1", .min = 1, .max = MOST_WORKERS,
     .yields = true, .late = true, KEY(ranks_per_gpu), .help = "ranks that share each GPU"},
    {"gpu_bind", OPTION_CHOICE, ROLE_RESOURCE, .fallback = "closest", .choices = "closest|none",
     .yields = true, .late = true, KEY(gpu_bind),
     .help = "a rank sees only its own GPU and runs near it, or sees the point's GPUs on its node"},
    {"bind", OPTION_CHOICE, ROLE_RESOURCE, .fallback = "compact", .choices = "compact|spread|none",
     KEY(bind), .help = "workers on neighbouring cores, as far apart as can be, or unbound"},
    {"smt", OPTION_FLAG, ROLE_RESOURCE, .fallback = "no", KEY(smt),
     .help = "count hardware threads as cores"},
    {"oversubscribe", OPTION_FLAG, ROLE_RESOURCE, .fallback = "no", KEY(oversubscribe),
     .help = "let workers share a core; such rows are marked"},
    {"scaling", OPTION_CHOICE, ROLE_PROBLEM, .fallback = "strong", .choices = "strong|weak",
     .shorthand = true, KEY(scaling), .help = "weak takes size as the share of one core"},
    {"repeat", OPTION_COUNT, ROLE_MEASURING, SHAPE_SINGLE, .fallback = "auto", .min = 1, .max = 1e6,
     .choices = "auto", KEY(repeat),
     .help = "timed repetitions in a launch; auto fills about 0.1 s"},
    {"warmup", OPTION_COUNT, ROLE_MEASURING, SHAPE_SINGLE, .fallback = "1", .max = 1e6, KEY(warmup),
     .help = "untimed repetitions before those"},
    {"counters", OPTION_TEXT, ROLE_MEASURING, SHAPE_SINGLE, KEY(counters),
     .help = "a LIKWID group of hardware counters to collect"},
    {"ceiling", OPTION_FLAG, ROLE_MEASURING, SHAPE_SINGLE, .fallback = "no", KEY(ceiling),
     .help = "measure the bandwidth at the point's working set, with likwid-bench"},
    {"energy", OPTION_FLAG, ROLE_MEASURING, SHAPE_SINGLE, .fallback = "no", .yields = true,
     .late = true, KEY(energy), .help = "measure the energy and the power of the point's nodes"},
    {"output", OPTION_TEXT, ROLE_OUTPUT, SHAPE_SINGLE, .fallback = ".", KEY(output),
     .help = "the folder for pictures and the census; a sweep sets it itself"},
    {0},
};

const struct option_spec round_keys[] = {
    {"experiment", OPTION_TEXT, ROLE_MEASURING, SHAPE_SINGLE, KEY(experiment),
     .help = "names the rows"},
    {"round", OPTION_COUNT, ROLE_MEASURING, SHAPE_SINGLE, .fallback = "1", .min = 1,
     .max = UINT32_MAX, KEY(round), .help = "numbers the rows"},
    {"inspect", OPTION_FLAG, ROLE_MEASURING, SHAPE_SINGLE, .fallback = "yes", .choices = "phases",
     KEY(inspect), .help = "add the untimed repetition that gives phases, pictures and the census"},
    {0},
};

const struct option_spec sweep_keys[] = {
    {"workload", OPTION_TEXT, ROLE_PROBLEM, SHAPE_SINGLE, KEY(workload),
     .help = "a workload of `shoal list`, command for your own program, or the path of your own "
             "driver"},
    {"machine", OPTION_TEXT, ROLE_RESOURCE, .yields = true, KEY(machine),
     .help = "a section of machines.ini, whose keys apply where the sweep sets none"},
    {"hosts", OPTION_CHOICE, ROLE_RESOURCE, SHAPE_SINGLE, .choices = "each|pairs", .yields = true,
     KEY(hosts), .help = "run the point on every node, or on pairs of nodes, at the same time"},
    {"zip", OPTION_TEXT, ROLE_MEASURING, SHAPE_LIST, KEY(zip),
     .help = "keys whose lists are paired instead of crossed"},
    {"exclude", OPTION_TEXT, ROLE_MEASURING, SHAPE_PHRASE, KEY(exclude),
     .help = "a condition; points that meet it are dropped"},
    {"baseline", OPTION_TEXT, ROLE_MEASURING, SHAPE_PHRASE, KEY(baseline),
     .help = "a condition that picks the base of speed-up"},
    {"rounds", OPTION_COUNT, ROLE_MEASURING, SHAPE_SINGLE, .fallback = "auto", .min = 1, .max = 1e6,
     .choices = "auto", KEY(rounds),
     .help = "launches of each point; auto is 6, or 3 if one takes over a minute, then on until "
             "precision or budget"},
    {"precision", OPTION_REAL, ROLE_MEASURING, SHAPE_SINGLE, .fallback = "0.02", .max = 1,
     KEY(precision), .help = "how near the median its 95% interval should lie: 0.02 or 2%"},
    {"budget", OPTION_DURATION, ROLE_MEASURING, SHAPE_SINGLE, .fallback = "10", KEY(budget),
     .help = "the time that auto rounds may spend on a point, with what Shoal takes to read and "
             "store them"},
    {"timeout", OPTION_DURATION, ROLE_MEASURING, SHAPE_SINGLE, .min = 0.001, KEY(timeout),
     .help = "a launch that takes longer is killed and fails"},
    {ESTIMATE_KEY, OPTION_TEXT, ROLE_MEASURING, SHAPE_PHRASE, .yields = true,
     .help = "the time of one launch until one is measured: a duration, or a formula in seconds "
             "such as 7200 * 4 / nodes"},
    {"stop_above", OPTION_DURATION, ROLE_MEASURING, SHAPE_SINGLE, KEY(stop_above),
     .help = "once a point takes longer, the larger points of its series are skipped"},
    {"search", OPTION_CHOICE, ROLE_MEASURING, SHAPE_SINGLE, .choices = "best|off", KEY(search),
     .help = "best stops launching the methods and resources that are clearly behind"},
    {"objective", OPTION_TEXT, ROLE_MEASURING, SHAPE_SINGLE, KEY(objective),
     .help = "the metric that stopping, speed-up, findings and compare go by; seconds unless set"},
    {"derive.", OPTION_TEXT, ROLE_MEASURING, SHAPE_PHRASE,
     .help = "a formula over keys and metrics; one that uses only keys is also a placeholder"},
    {"unit.", OPTION_TEXT, ROLE_MEASURING, SHAPE_PHRASE,
     .help = "the unit of a metric, a coordinate or a key; printed units are converted to it"},
    {"better.", OPTION_CHOICE, ROLE_MEASURING, SHAPE_SINGLE, .choices = "lower|higher",
     .help = "which way a metric is better; unless set, higher for a rate, and lower for a time or "
             "the objective"},
    {"require", OPTION_TEXT, ROLE_MEASURING, SHAPE_PHRASE, KEY(require),
     .help = "a condition on keys and metrics; a launch that misses it fails"},
    {"expect", OPTION_TEXT, ROLE_MEASURING, SHAPE_PHRASE, .yields = true, KEY(expect),
     .help = "a condition on the medians; a point that misses it keeps its samples, and the run "
             "exits 1"},
    {"profile", OPTION_COUNT, ROLE_MEASURING, SHAPE_SINGLE, .max = 1e6, .choices = "yes|no",
     KEY(profile),
     .help = "add launches that show where the time goes, by function, MPI call and region; yes is "
             "3, or with auto rounds 1 if a launch takes over a minute"},
    {"build", OPTION_TEXT, ROLE_METHOD, SHAPE_RAW, KEY(build),
     .help = "commands that build the program, joined by &&; let them write into {build_dir}"},
    {"template.", OPTION_TEXT, ROLE_PROBLEM,
     .help = "a file that is filled in and written to the launch's folder as NAME"},
    {"files", OPTION_TEXT, ROLE_PROBLEM, SHAPE_LIST, KEY(files),
     .help = "files, folders or patterns that appear in the launch's folder"},
    {KEY_STDIN, OPTION_TEXT, ROLE_PROBLEM, KEY(stdin_file), .help = "a file for standard input"},
    {"prepare", OPTION_TEXT, ROLE_PROBLEM, SHAPE_RAW, KEY(prepare),
     .help = "commands that run untimed before each launch, joined by &&"},
    {"keep", OPTION_FLAG, ROLE_MEASURING, SHAPE_SINGLE, KEY(keep),
     .help = "keep each launch's folder; unless set, it stays after a failure, or if it only "
             "receives the command's output"},
    {"watch", OPTION_TEXT, ROLE_MEASURING, SHAPE_LIST, KEY(watch),
     .help = "further files or patterns that must not change while a label is measured"},
    {"modules", OPTION_TEXT, ROLE_METHOD, SHAPE_LIST, KEY(modules),
     .help = "environment modules to load"},
    {"env.", OPTION_TEXT, ROLE_METHOD, .help = "an environment variable"},
    {0},
};

const struct option_spec command_keys[] = {
    {"command", OPTION_TEXT, ROLE_PROBLEM, SHAPE_RAW, KEY(command),
     .help = "the program and its arguments, with {key} placeholders; no shell runs it"},
    {"parallel", OPTION_CHOICE, ROLE_METHOD, .fallback = "serial",
     .choices = "serial|openmp|mpi|hybrid|threads", KEY(parallel),
     .help = "what the program uses; threads stands for POSIX threads or a pool of processes"},
    {"variant", OPTION_TEXT, ROLE_METHOD, KEY(variant),
     .help = "a free name for a way to the same answer"},
    {"size", OPTION_COUNT, ROLE_PROBLEM, .help = "the size of the problem"},
    {"steps", OPTION_COUNT, ROLE_PROBLEM, .help = "its length"},
    {"seed", OPTION_COUNT, ROLE_PROBLEM, .help = "its random seed"},
    {"param.", OPTION_TEXT, ROLE_PROBLEM, .help = "a key of your own, {NAME} in the command"},
    {"methods", OPTION_TEXT, ROLE_MEASURING, SHAPE_LIST, KEY(methods),
     .help =
         "the keys that must not change the answer; it may name param keys, env keys and workdir"},
    {"words", OPTION_TEXT, ROLE_METHOD, SHAPE_LIST, KEY(words),
     .help = "params whose value is split into several arguments, such as compiler flags"},
    {"extract.", OPTION_TEXT, ROLE_MEASURING, SHAPE_RAW,
     .help = "a regex whose group gives seconds, checksum, work, ranks, a metric or a word; named "
             "groups are the coordinates of a table"},
    {"reduce.", OPTION_CHOICE, ROLE_MEASURING, SHAPE_SINGLE,
     .choices = "last|first|min|max|sum|mean|median|each",
     .help = "how to combine several matches; last unless set; with each, every match of seconds "
             "is a repetition"},
    {"stop_after", OPTION_COUNT, ROLE_MEASURING, SHAPE_SINGLE, .min = 1, .choices = "steady",
     KEY(stop_after),
     .help = "with reduce.seconds = each, ends the program after that many timed repetitions, or "
             "with steady once their median is known to precision"},
    {"from", OPTION_TEXT, ROLE_MEASURING, SHAPE_PHRASE, KEY(from),
     .help = "the file or pattern that all extracts read in place of the output, or /dev/stdout or "
             "/dev/stderr"},
    {"from.", OPTION_TEXT, ROLE_MEASURING, SHAPE_PHRASE, .help = "the same for one extract"},
    {"package", OPTION_TEXT, ROLE_MEASURING, SHAPE_PHRASE, KEY(package),
     .help = "the package to name if a program is missing"},
    {"tolerance", OPTION_REAL, ROLE_MEASURING, SHAPE_SINGLE, KEY(tolerance),
     .help = "compare checksums as numbers, within this share of the largest"},
    {"workdir", OPTION_TEXT, ROLE_PROBLEM, KEY(workdir),
     .help = "where the command runs; unless set, the sweep file's folder, or the launch's folder "
             "if there are files or a template"},
    {"imported", OPTION_FLAG, ROLE_METHOD, KEY(imported),
     .help = "set by `shoal import` on the points that it makes of logs"},
    {0},
};

/* What planning works out. No sweep can set these. */
static const struct option_spec resolved_keys[] = {
    {"sweep_dir", OPTION_TEXT, KEY(sweep_dir)},
    {KEY_DRIVER_PATH, OPTION_TEXT, KEY(driver_path)},
    {"shoal." ESTIMATE_KEY, OPTION_DURATION, KEY(estimate)},
    {"shoal.gpus_per_node", OPTION_COUNT, KEY(gpus_per_node)},
    {0},
};

bool key_is_kept_for_sweeps(const char *name) {
    const struct option_spec *spec = options_find(sweep_keys, name);
    return spec && !spec->yields;
}

bool key_yields(const char *name) {
    const struct option_spec *spec =
        options_find_key((const struct option_spec *const[]){launch_keys, sweep_keys, NULL}, name);
    return spec && spec->yields;
}

bool keys_hide(const struct keys *keys, const char *name) {
    return (keys_member(keys, FAMILY_PARAM, name) || keys_member(keys, FAMILY_EXTRACT, name) ||
            keys_member(keys, FAMILY_DERIVE, name)) &&
           key_yields(name);
}

/* ---- The rows that have a field ---- */

struct fields {
    const struct option_spec *rows[KEYS_MOST_FIELDS];
    size_t count;
    GHashTable *by_name; /* -> the place in `rows`, plus 1 */
    struct keys unset;
};

static gpointer index_fields(G_GNUC_UNUSED gpointer unused) {
    static const struct option_spec *const tables[] = {sweep_keys, command_keys, launch_keys,
                                                       round_keys, resolved_keys};
    static struct fields fields;
    fields.by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        for (const struct option_spec *spec = tables[i]; spec->name; spec++) {
            if (spec->field.type == FIELD_NONE)
                continue;
            g_assert(fields.count < KEYS_MOST_FIELDS);
            fields.rows[fields.count++] = spec;
            g_hash_table_insert(fields.by_name, (char *)spec->name, GSIZE_TO_POINTER(fields.count));
            option_store(spec, NULL, &fields.unset);
        }
    }
    return &fields;
}

static const struct fields *all_fields(void) {
    static GOnce once = G_ONCE_INIT;
    return g_once(&once, index_fields, NULL);
}

static bool find_by_name(const char *name, size_t *index) {
    *index = GPOINTER_TO_SIZE(g_hash_table_lookup(all_fields()->by_name, name)) - 1;
    return *index != SIZE_MAX;
}

static size_t index_of(const struct keys *keys, const void *field) {
    const size_t offset = (size_t)((const char *)field - (const char *)keys);
    size_t index = 0;
    while (all_fields()->rows[index]->field.offset != offset)
        index++;
    return index;
}

static const char *field_text(const struct keys *keys, size_t index) {
    static const size_t sizes[] = {[FIELD_COUNT] = sizeof(uint64_t),
                                   [FIELD_REAL] = sizeof(double),
                                   [FIELD_FLAG] = sizeof(bool),
                                   [FIELD_TEXT] = sizeof(char *),
                                   [FIELD_ENUM] = sizeof(unsigned)};
    const struct fields *fields = all_fields();
    const struct option_field field = fields->rows[index]->field;
    const bool is_blank =
        memcmp((const char *)keys + field.offset, (const char *)&fields->unset + field.offset,
               sizes[field.type]) == 0;
    return is_blank && !keys->is_set[index] ? NULL : option_load(fields->rows[index], keys);
}

static void set_field(struct keys *keys, size_t index, const char *text) {
    option_store(all_fields()->rows[index], text, keys);
    keys->is_set[index] = text;
}

/* ---- A point's keys ---- */

struct keys keys_create(void) {
    struct keys keys = all_fields()->unset;
    keys.own = record_create();
    return keys;
}

struct keys keys_copy(const struct keys *keys) {
    struct keys copy = *keys;
    copy.own = record_copy(keys->own);
    return copy;
}

struct keys keys_of_record(const struct record *values) {
    struct keys keys = keys_create();
    keys_merge(&keys, values);
    return keys;
}

void keys_clear(struct keys *keys) {
    g_clear_pointer(&keys->own, record_destroy);
}

const char *keys_get(const struct keys *keys, const char *name) {
    size_t index = 0;
    const char *text = find_by_name(name, &index) ? field_text(keys, index) : NULL;
    return text ? text : record_get(keys->own, name);
}

double keys_number(const struct keys *keys, const char *name) {
    const char *text = keys_get(keys, name);
    double number = NAN;
    return text && number_parse_real(text, &number) ? number : NAN;
}

void keys_set(struct keys *keys, const char *name, const char *text) {
    size_t index = 0;
    if (find_by_name(name, &index)) {
        const struct option_spec *spec = all_fields()->rows[index];
        set_field(keys, index, text);
        if (g_strcmp0(text, spec->fallback) == 0 || g_strcmp0(text, field_text(keys, index)) == 0) {
            record_unset(keys->own, name);
            return;
        }
        set_field(keys, index, NULL);
    }
    if (text)
        record_set(keys->own, name, text);
    else
        record_unset(keys->own, name);
}

void keys_merge(struct keys *keys, const struct record *values) {
    for (size_t i = 0; i < record_size(values); i++)
        keys_set(keys, record_name_at(values, i), record_value_at(values, i));
}

void keys_fill_defaults(struct keys *keys, const struct option_spec *const *tables) {
    for (; *tables; tables++)
        for (const struct option_spec *spec = *tables; spec->name; spec++)
            if (spec->fallback && !spec->late && !keys_get(keys, spec->name))
                keys_set(keys, spec->name, spec->fallback);
}

bool keys_has(const struct keys *keys, const void *field) {
    return field_text(keys, index_of(keys, field));
}

void keys_mark(struct keys *keys, const void *field) {
    keys->is_set[index_of(keys, field)] = true;
}

void keys_unset(struct keys *keys, const void *field) {
    set_field(keys, index_of(keys, field), NULL);
}

uint64_t keys_profiles(const struct keys *keys, uint64_t usual) {
    uint64_t count = 0;
    if (keys->profile && number_parse_count(keys->profile, &count))
        return count;
    return g_strcmp0(keys->profile, "yes") == 0 ? usual : 0;
}

bool keys_are_zipped(const struct keys *keys, const char *name) {
    g_auto(GStrv) names = keys->zip ? g_strsplit(keys->zip, ",", -1) : NULL;
    return names && g_strv_contains((const char *const *)names, name);
}

bool keys_next(const struct keys *keys, struct key *key) {
    const struct fields *fields = all_fields();
    while (key->next < fields->count) {
        key->name = fields->rows[key->next]->name;
        if ((key->text = field_text(keys, key->next++)))
            return true;
    }
    const size_t own = key->next++ - fields->count;
    if (own >= record_size(keys->own))
        return false;
    key->name = record_name_at(keys->own, own);
    key->text = record_value_at(keys->own, own);
    return true;
}

struct record *keys_to_record(const struct keys *keys) {
    struct record *values = record_create();
    for (struct key key = {0}; keys_next(keys, &key);)
        record_set(values, key.name, key.text);
    return values;
}

/* ---- Families ---- */

static const char *const prefixes[] = {
    [FAMILY_PARAM] = "param.",     [FAMILY_ENV] = "env.",       [FAMILY_TEMPLATE] = "template.",
    [FAMILY_EXTRACT] = "extract.", [FAMILY_REDUCE] = "reduce.", [FAMILY_FROM] = "from.",
    [FAMILY_DERIVE] = "derive.",   [FAMILY_UNIT] = "unit.",     [FAMILY_BETTER] = "better.",
};

char *family_key(enum family family, const char *member) {
    return g_strconcat(prefixes[family], member, NULL);
}

const char *family_member(enum family family, const char *key) {
    return g_str_has_prefix(key, prefixes[family]) ? key + strlen(prefixes[family]) : NULL;
}

const char *key_without_param(const char *key) {
    const char *member = family_member(FAMILY_PARAM, key);
    return member ? member : key;
}

const char *keys_member(const struct keys *keys, enum family family, const char *member) {
    for (struct key key = {0}; keys_next_in(keys, family, &key);)
        if (strcmp(key.member, member) == 0)
            return key.text;
    return NULL;
}

bool keys_next_in(const struct keys *keys, enum family family, struct key *key) {
    while (key->next < record_size(keys->own)) {
        key->name = record_name_at(keys->own, key->next);
        key->text = record_value_at(keys->own, key->next++);
        if ((key->member = family_member(family, key->name)))
            return true;
    }
    return false;
}
