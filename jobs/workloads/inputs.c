/* Walks a folder of inputs. It follows links, and ends however they loop. */
#include "jobs/workloads/inputs.h"

#include "common/files.h"
#include "common/results/results.h"
#include "jobs/system/guard.h"

#include <errno.h>
#include <unistd.h>

/* A folder may have a few names, such as `run-3` and `latest`. Without a limit, folders that link
 * to each other would have more paths than can be walked. */
enum { MOST_VISITS = 8 };

struct visits {
    const char *first_path;
    unsigned count;
    bool is_inside;
};

static bool is_results(const char *folder) {
    g_autofree char *catalogue = g_build_filename(folder, "catalogue.csv", NULL);
    return results_exist(folder) && access(catalogue, F_OK) == 0;
}

static struct visits *visits_of(GHashTable *folders, const struct input *folder) {
    g_autofree char *identity = g_strdup_printf("%ju %ju", (uintmax_t)folder->about.st_dev,
                                                (uintmax_t)folder->about.st_ino);
    struct visits *visits = g_hash_table_lookup(folders, identity);
    if (!visits) {
        visits = g_memdup2(&(struct visits){.first_path = folder->path}, sizeof *visits);
        g_hash_table_insert(folders, g_steal_pointer(&identity), visits);
    }
    return visits;
}

static void walk(GArray *inputs, GHashTable *folders, const char *path) {
    struct input input = {0};
    input.fault = stat(path, &input.about) == 0 ? 0 : errno;
    const bool is_folder = S_ISDIR(input.about.st_mode);
    if (is_folder && is_results(path))
        return;
    input.path = g_strdup(path);
    if (is_folder && access(path, R_OK) != 0)
        input.fault = errno;
    struct visits *visits = is_folder ? visits_of(folders, &input) : NULL;
    if (visits && (visits->is_inside || ++visits->count > MOST_VISITS))
        input.same_as = visits->first_path;
    g_array_append_val(inputs, input);
    if (!visits || input.same_as)
        return;
    g_autoptr(GPtrArray) inside = files_list(path, "", NULL);
    visits->is_inside = true;
    for (guint i = 0; inside && i < inside->len && !guard_stop_is_asked(); i++)
        walk(inputs, folders, inside->pdata[i]);
    visits->is_inside = false;
}

static void input_clear(struct input *input) {
    g_free(input->path);
}

GArray *inputs_walk(const char *root) {
    GArray *inputs = g_array_new(false, false, sizeof(struct input));
    g_array_set_clear_func(inputs, (GDestroyNotify)input_clear);
    g_autoptr(GHashTable) folders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    walk(inputs, folders, root);
    return inputs;
}
