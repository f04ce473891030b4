/* Which MPI a point's program loads, which launcher starts it, and whether its ranks then form one
 * world. */
#include "jobs/launch/world.h"

#include "common/error.h"
#include "common/files.h"
#include "common/world.h"
#include "jobs/launch/launch.h"
#include "jobs/launch/stopping.h"
#include "jobs/system/mpi.h"
#include "jobs/workloads/workloads.h"

#include <inttypes.h>
#include <stdlib.h>

#define MPI_NOTE "mpi_library"

/* ---- Choosing a launcher ---- */

/* What Shoal's own MPI does in one environment. */
struct probe {
    struct launcher *launcher;
    GError *error;
    const char *name;
};

struct mpi_choices {
    const char *setting;
    const struct allocation *allocation;
    struct environments *environments;
    const struct folder *folder;
    const struct manifests *manifests;
    GHashTable *probes, *by_point;
};

struct mpi_choice {
    struct mpi_choices *all;
    const char *library, *name; /* interned; NULL while unknown */
    bool was_seen;              /* the library, in a launch of this run */

    /* Either a probe speaks for the program, or `launcher` is on trial. */
    const struct probe *probe;
    struct launcher *launcher;
    GError *error;
    struct record *faults; /* of the commands that have failed their trial */
};

static void probe_destroy(struct probe *probe) {
    launcher_destroy(probe->launcher);
    g_clear_error(&probe->error);
    g_free(probe);
}

static void choice_destroy(struct mpi_choice *choice) {
    launcher_destroy(choice->launcher);
    g_clear_error(&choice->error);
    record_destroy(choice->faults);
    g_free(choice);
}

struct mpi_choices *mpi_choices_create(const char *setting, const struct allocation *allocation,
                                       struct environments *environments,
                                       const struct folder *folder,
                                       const struct manifests *manifests) {
    const struct mpi_choices choices = {
        setting,
        allocation,
        environments,
        folder,
        manifests,
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)probe_destroy),
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)choice_destroy)};
    return g_memdup2(&choices, sizeof choices);
}

void mpi_choices_destroy(struct mpi_choices *choices) {
    g_hash_table_unref(choices->by_point);
    g_hash_table_unref(choices->probes);
    g_free(choices);
}

/* Of a point's own variables, only those that choose an MPI reach the probe. So a bad one among the
 * others fails its point, and no more. */
static const struct probe *probe_for(struct mpi_choices *choices, const struct point *point,
                                     const char *const *environment) {
    static const char *const paths[] = {"PATH", "LD_LIBRARY_PATH"};
    g_auto(GStrv) plain =
        g_strdupv((char **)environments_of_modules(choices->environments, point, NULL));
    g_autoptr(GString) key = g_string_new(point->keys.modules);
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        const char *value = g_environ_getenv((char **)environment, paths[i]);
        plain = value ? g_environ_setenv(plain, paths[i], value, true) : plain;
        g_string_append_printf(key, "\n%s", value ? value : "");
    }
    /* A node that is to be tested may hang, so then the probe stays on the first. */
    struct allocation allocation = *choices->allocation;
    allocation.nodes = point_has_hosts(point) ? 1 : allocation.nodes;
    g_string_append_printf(key, "\n%d", allocation.nodes > 1);
    struct probe *probe = g_hash_table_lookup(choices->probes, key->str);
    if (probe)
        return probe;
    probe = g_new0(struct probe, 1);
    probe->launcher =
        launcher_find(choices->setting, &allocation, (const char *const *)plain, &probe->error);
    probe->name = mpi_name_of_shoal((const char *const *)plain);
    g_hash_table_insert(choices->probes, g_strdup(key->str), probe);
    return probe;
}

/* Takes the first launcher that has not failed. False, and no change, if there is none. A program
 * of unknown MPI is taken for one of ours, but not refused if ours cannot start. */
static bool choose(struct mpi_choice *choice, const struct point *point,
                   const char *const *environment) {
    struct mpi_choices *all = choice->all;
    const bool is_ours = choice->library ? mpi_is_shoals(choice->library, environment)
                                         : workload_of(point)->has_harness;
    const struct probe *probe =
        is_ours || !choice->library ? probe_for(all, point, environment) : NULL;
    if (probe && (is_ours || probe->launcher)) {
        if (probe->launcher && record_get(choice->faults, launcher_name(probe->launcher)))
            return false;
        choice->probe = probe;
        return true;
    }
    g_autoptr(GPtrArray) commands =
        launcher_commands(all->setting, choice->library, all->allocation, environment);
    guint next = 0;
    while (next < commands->len && record_get(choice->faults, commands->pdata[next]))
        next++;
    if (next == commands->len)
        return false;
    choice->probe = NULL;
    launcher_destroy(choice->launcher);
    g_clear_error(&choice->error);
    choice->launcher =
        launcher_create(commands->pdata[next], all->allocation, environment, &choice->error);
    return true;
}

/* The MPI that one of the files links, or is. */
static const char *library_among(const struct manifest *files, const char *const *environment) {
    const char *library = NULL;
    for (guint i = 0; !library && i < files->entries->len; i++) {
        const struct manifest_entry *file = files->entries->pdata[i];
        if (file->kind == ENTRY_PROGRAM && !file->is_traced)
            library = mpi_library_of(file->path, environment);
        else if (file->is_traced && file->path && mpi_is_library(file->path))
            library = file->path;
    }
    return library;
}

/* Behind a script, an earlier run's trace may have seen the library. */
struct mpi_choice *mpi_choices_get(struct mpi_choices *choices, const struct point *point,
                                   const char *const *environment) {
    struct mpi_choice *choice = g_hash_table_lookup(choices->by_point, point);
    if (choice)
        return choice;
    g_autoptr(Manifest) files = manifest_of_keys(point, choices->folder->path, environment);
    g_autoptr(Manifest) earlier = manifests_measured_files(choices->manifests, point);
    const char *linked = library_among(files, environment);
    choice = g_new(struct mpi_choice, 1);
    *choice = (struct mpi_choice){choices, linked ? linked : library_among(earlier, environment),
                                  .faults = record_create()};
    if (!choose(choice, point, environment))
        failure(&choice->error, "no mpiexec lies beside %s or on the PATH; set launcher in [slurm]",
                choice->library ? choice->library : "the MPI");
    g_hash_table_insert(choices->by_point, (gpointer)point, choice);
    return choice;
}

const struct launcher *mpi_choice_launcher(const struct mpi_choice *choice, GError **error) {
    const struct launcher *launcher = choice->probe ? choice->probe->launcher : choice->launcher;
    if (!launcher)
        g_propagate_error(error,
                          g_error_copy(choice->probe ? choice->probe->error : choice->error));
    return launcher;
}

const char *mpi_choice_probed_name(const struct mpi_choice *choice) {
    return choice && choice->probe && choice->probe->launcher
               ? launcher_name(choice->probe->launcher)
               : NULL;
}

bool mpi_choice_lacks_large_counts(const struct mpi_choice *choice) {
    static const char name[] = "\0PMPI_Send_c";
    g_autoptr(GMappedFile) file =
        choice && choice->library ? g_mapped_file_new(choice->library, false, NULL) : NULL;
    return file && !memmem(g_mapped_file_get_contents(file), g_mapped_file_get_length(file), name,
                           sizeof name);
}

/* Before a program that has ranks, or that must get to a compute node. */
static bool add_launcher(struct attempt *attempt, GError **error) {
    const struct point *point = attempt->point;
    if (!(point->keys.parallel & PARALLEL_RANKS)) {
        launcher_add_lone_words(attempt->allocation, attempt->nodes, attempt->wrappers);
        return true;
    }
    const struct launcher *launcher = mpi_choice_launcher(attempt->mpi, error);
    if (!launcher)
        return false;
    const struct rank_layout layout = {point->keys.nodes, point->keys.ranks,
                                       point->keys.ranks_per_node, point->keys.threads,
                                       attempt->nodes};
    if (attempt->nodes && !launcher_can_choose_hosts(launcher))
        return failure(error,
                       "hosts cannot tell %s which nodes to use; set launcher to srun or an mpirun "
                       "without hosts",
                       launcher_name(launcher));
    launcher_add_words(launcher, &layout, attempt->wrappers);
    attempt->launch->launcher = g_intern_string(launcher_name(launcher));
    return true;
}

const struct stage launcher_stage = {.before = add_launcher};

/* ---- What the program's own run shows ---- */

/* The harness counts its ranks itself. */
static bool is_watched(const struct attempt *attempt) {
    return attempt->mpi && attempt->inspection->trace && !attempt->workload->has_harness;
}

bool world_watch(struct attempt *attempt, struct record *variables, GError **error) {
    if (!is_watched(attempt))
        return true;
    const struct mpi_choice *choice = attempt->mpi;
    const char *folder = attempt_scratch(attempt, "world");
    record_set(variables, WORLD_FOLDER, folder);
    if (attempt->point->keys.ranks > 1)
        record_set_count(variables, WORLD_RANKS, attempt->point->keys.ranks);
    const char *guess = choice->library
                            ? choice->library
                            : mpi_library_of_shoal((const char *const *)attempt->environment);
    g_autofree char *real = guess ? realpath(guess, NULL) : NULL;
    if (real && !choice->was_seen && g_ascii_strcasecmp(choice->all->setting, "auto") == 0)
        record_set(variables, WORLD_LIBRARY, real);
    return files_make_folder(folder, error);
}

/* A script may also run a tool that starts MPI alone, so one entry speaks for all. */
enum outcome { UNSEEN, INIT_FAILED, WRONG_SIZE, SIZE_UNKNOWN, FORMED, STOPPED };

static enum outcome outcome_of(const struct world_entry *entry, uint64_t ranks) {
    return entry->has_stopped                             ? STOPPED
           : entry->size == WORLD_STARTING                ? INIT_FAILED
           : entry->size == WORLD_UNKNOWN                 ? SIZE_UNKNOWN
           : ranks == 1 || (uint64_t)entry->size == ranks ? FORMED
                                                          : WRONG_SIZE;
}

static enum outcome read_world(struct attempt *attempt, struct world_entry *telling,
                               bool *has_formed) {
    enum outcome outcome = UNSEEN;
    g_autoptr(GPtrArray) paths = files_list(attempt_scratch(attempt, "world"), "", NULL);
    for (guint i = 0; paths && i < paths->len; i++) {
        g_autofree struct world_entry *entries = NULL;
        gsize length = 0;
        g_file_get_contents(paths->pdata[i], (char **)&entries, &length, NULL);
        for (size_t at = 0; at < length / sizeof *entries; at++) {
            const enum outcome own = outcome_of(&entries[at], attempt->point->keys.ranks);
            *telling = own > outcome ? entries[at] : *telling;
            outcome = MAX(outcome, own);
            *has_formed |= own == FORMED;
        }
    }
    return outcome;
}

static void warn_of_unseen_world(const char *program) {
    static GHashTable *warned;
    warned = warned ? warned : g_hash_table_new(NULL, NULL);
    if (g_hash_table_add(warned, (char *)g_intern_string(program)))
        message("Shoal did not see %s start MPI, so nothing shows that its copies form one run; "
                "extract.ranks = REGEX would check that",
                program);
}

/* A program that links MPI is dynamic, so the trace would have seen it start. */
static bool launcher_has_failed(const struct attempt *attempt) {
    g_autoptr(GPtrArray) hosts =
        attempt->trace_path ? files_list(attempt->trace_path, "", NULL) : NULL;
    return attempt->mpi->library && !attempt->mpi->probe && hosts && !hosts->len &&
           attempt->process->ending == PROCESS_EXITED;
}

/* Why the launcher does not suit the program; NULL if nothing shows that. */
static char *find_fault(const struct attempt *attempt, enum outcome outcome,
                        const struct world_entry *entry, const GError *error) {
    const struct keys *keys = &attempt->point->keys;
    /* It may be cut before it says how many ranks it has. */
    const bool counts_itself =
        keys_member(keys, FAMILY_EXTRACT, "ranks") && !stopping_applies(keys, attempt->kind);
    if (outcome == STOPPED || (outcome == WRONG_SIZE && !counts_itself))
        return g_strdup_printf("%" PRIu64 " copies of the program were started, but its MPI saw %d",
                               keys->ranks, entry->size);
    if (outcome == INIT_FAILED)
        return g_strdup_printf("MPI_Init failed%s%s", error ? ": " : "",
                               error ? error->message : "");
    return error && launcher_has_failed(attempt) ? g_strdup(error->message) : NULL;
}

/* A later launch of the point starts afresh, since the trouble may pass. */
static void give_up(const struct attempt *attempt, GError **error) {
    struct mpi_choice *choice = attempt->mpi;
    g_autoptr(GString) faults = g_string_new(NULL);
    for (size_t i = 0; i < record_size(choice->faults); i++)
        g_string_append_printf(faults, "%s: %s; ", record_name_at(choice->faults, i),
                               record_value_at(choice->faults, i));
    g_clear_error(error);
    failure(error, "the ranks did not form one run of %s (%slauncher in [slurm] can name another)",
            choice->name ? choice->name : "MPI", faults->str);
    record_destroy(choice->faults);
    choice->faults = record_create();
    choose(choice, attempt->point, (const char *const *)attempt->environment);
}

static bool review(struct attempt *attempt, GError **error) {
    struct mpi_choice *choice = attempt->mpi;
    const struct point *point = attempt->point;
    struct world_entry entry = {0};
    bool has_formed = false;
    const enum outcome outcome = read_world(attempt, &entry, &has_formed);
    if (*entry.library) {
        choice->library = g_intern_string(entry.library);
        choice->name = mpi_name(entry.version);
        choice->was_seen = true;
    }
    const bool was_other_mpi = outcome == STOPPED && entry.size == WORLD_STARTING;
    g_autofree char *fault = was_other_mpi ? NULL : find_fault(attempt, outcome, &entry, *error);
    if (fault)
        record_set(choice->faults, attempt->launch->launcher, fault);
    if (!fault && !was_other_mpi) {
        if (!*error && outcome != FORMED && point->keys.ranks > 1 &&
            !keys_member(&point->keys, FAMILY_EXTRACT, "ranks"))
            warn_of_unseen_world(attempt->invocation.words->pdata[0]);
        return true;
    }
    /* What got past MPI_Init may have cost a whole launch, which is not spent on a guess. */
    const bool was_cheap = was_other_mpi || (outcome != WRONG_SIZE && !has_formed);
    if (was_cheap && choose(choice, point, (const char *const *)attempt->environment))
        return false;
    give_up(attempt, error);
    return true;
}

bool world_review(struct attempt *attempt, GError **error) {
    const struct mpi_choice *choice = attempt->mpi;
    if (!choice || !attempt->has_run)
        return true;
    if (is_watched(attempt) && !review(attempt, error))
        return false;
    const char *name =
        attempt->workload->has_harness && choice->probe ? choice->probe->name : choice->name;
    if (name && attempt->kind == LAUNCH_ROUND && !point_defines(attempt->point, MPI_NOTE))
        record_set(attempt->launch->notes, MPI_NOTE, name);
    return true;
}
