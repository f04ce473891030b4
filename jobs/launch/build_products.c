/* What each build has left for its points. */
#include "jobs/launch/build_products.h"

#include "common/error.h"
#include "jobs/system/spawn.h"
#include "jobs/workloads/command_line.h"
#include "jobs/workloads/ingredients.h"
#include "jobs/workloads/placeholders.h"
#include "jobs/workloads/workloads.h"

#include <sys/stat.h>

struct products {
    GHashTable *files;  /* point -> a record of path=signature */
    GHashTable *makers; /* a program's signature -> the build that first gave it */
};

struct products *products_create(void) {
    struct products *products = g_new(struct products, 1);
    *products =
        (struct products){g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)record_destroy),
                          g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    return products;
}

void products_destroy(struct products *products) {
    if (!products)
        return;
    g_hash_table_unref(products->files);
    g_hash_table_unref(products->makers);
    g_free(products);
}

/* By content, since each build may well make one file anew. A huge one goes by its time. */
static char *signature_of(const char *path) {
    enum { LARGEST_READ = 256 << 20 };
    struct stat about;
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
    if (!file || stat(path, &about) != 0)
        return g_strdup("");
    if (about.st_size > LARGEST_READ)
        return g_strdup_printf("%jd.%ld", (intmax_t)about.st_mtim.tv_sec, about.st_mtim.tv_nsec);
    g_autoptr(GBytes) content = g_mapped_file_get_bytes(file);
    return g_compute_checksum_for_bytes(G_CHECKSUM_MD5, content);
}

/* With other flags, make still takes the objects of the last build for up to date. */
static void tell_same_program(const struct products *products, const struct point *point,
                              const char *signature) {
    g_auto(GStrv) words = command_line_words("build", &point->keys, NULL, NULL);
    g_autofree char *line = spawn_join_words((const char *const *)words);
    const char *maker = g_hash_table_lookup(products->makers, signature);
    if (!maker)
        g_hash_table_insert(products->makers, g_strdup(signature), g_steal_pointer(&line));
    else if (!g_str_equal(maker, line))
        message("This build gave the very same program as an earlier one. If they should differ, "
                "make may have used old files; try make -B.");
}

/* Whether the builds alone may have made this program, rather than an installer or the user. */
static bool is_built(const char *path, const struct point *point, const char *results) {
    g_autofree char *builds = g_strconcat(results, "/builds/", NULL);
    g_autofree char *study = g_strconcat(point->keys.sweep_dir, "/", NULL);
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
    return (g_str_has_prefix(path, builds) || g_str_has_prefix(path, study)) && file &&
           g_mapped_file_get_length(file) && *g_mapped_file_get_contents(file) == '\x7F'; /* ELF */
}

void products_note(struct products *products, const struct point *point, const char *results,
                   const char *const *environment) {
    g_autoptr(GArray) ingredients = workload_ingredients(point, results, environment);
    struct record *files = record_create();
    bool has_program = false;
    for (guint i = 0; i < ingredients->len; i++) {
        const struct ingredient *each = &g_array_index(ingredients, struct ingredient, i);
        if (!each->path)
            continue;
        g_autofree char *signature = signature_of(each->path);
        g_autofree char *path = g_canonicalize_filename(each->path, NULL);
        record_set(files, path, signature);
        if (has_program || !each->is_program || !is_built(path, point, results))
            continue;
        has_program = true;
        tell_same_program(products, point, signature);
    }
    g_hash_table_insert(products->files, (struct point *)point, files);
}

const char *products_overwritten(const struct products *products, const struct point *point) {
    const struct record *files = g_hash_table_lookup(products->files, point);
    for (size_t i = 0; files && i < record_size(files); i++) {
        g_autofree char *signature = signature_of(record_name_at(files, i));
        if (!g_str_equal(signature, record_value_at(files, i)))
            return record_name_at(files, i);
    }
    return NULL;
}
