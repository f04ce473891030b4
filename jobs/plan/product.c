/* The product of an experiment's lists. */
#include "jobs/plan/product.h"

#include <string.h>

#include "common/error.h"
#include "common/number.h"
#include "common/sweep/values.h"
#include "common/text.h"
#include "jobs/plan/commits.h"
#include "jobs/workloads/placeholders.h"

struct axis {
    const char *key;
    GPtrArray *values;
    const struct axis *leader; /* the first of the keys that it is zipped with, or itself */
    size_t stride;
};

/* `max` depends on `smt`, so each value of that key has lists of its own. */
struct block {
    GPtrArray *axes;
    size_t size;
};

struct product {
    struct block blocks[2];
};

static void axis_destroy(struct axis *axis) {
    g_ptr_array_unref(axis->values);
    g_free(axis);
}

static GPtrArray *expand(const struct sweep_experiment *experiment, const struct ini_entry *entry,
                         uint64_t max, GError **error) {
    const struct option_spec *spec = options_find_key(experiment->tables, entry->key);
    g_autofree char *range =
        g_str_equal(entry->key, KEY_NAME(label)) ? commits_range(entry->text) : NULL;
    if (!range)
        return values_expand(spec, entry, max, error);
    GPtrArray *commits = commits_list(range, experiment->sweep->folder, error);
    if (!commits)
        g_prefix_error(error, "%s: ", entry->place);
    return commits;
}

/* The keys that `zip` names, in full. */
static GPtrArray *zipped_keys(const struct sweep_experiment *experiment, GError **error) {
    g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func(g_free);
    const struct ini_entry *zip = sweep_entry(experiment, KEY_NAME(zip));
    g_autoptr(GPtrArray) list = zip ? expand(experiment, zip, 0, error) : g_ptr_array_new();
    if (!list)
        return NULL;
    g_auto(Keys) set = keys_create();
    g_autofree const char **known = g_new0(const char *, experiment->entries->len + 1);
    for (guint i = 0; i < experiment->entries->len; i++) {
        const struct ini_entry *entry = experiment->entries->pdata[i];
        keys_set(&set, known[i] = entry->key, "");
    }
    g_auto(GStrv) names = g_strsplit(list->len ? list->pdata[0] : "", ",", -1);
    for (char **name = names; *name; name++) {
        g_ptr_array_add(keys, placeholders_key(&set, *name));
        if (!keys_get(&set, keys->pdata[keys->len - 1])) {
            g_autofree char *hint = text_suggest(*name, known);
            bad_input(error, "%s: zip names \"%s\", which [%s] does not set%s",
                      sweep_place(experiment, KEY_NAME(zip)), *name, experiment->section->name,
                      hint);
            return NULL;
        }
    }
    return g_steal_pointer(&keys);
}

static void replace_values(GPtrArray *values, char *only) {
    g_ptr_array_set_size(values, 0);
    g_ptr_array_add(values, only);
}

static char *joined(const GPtrArray *texts) {
    GString *all = g_string_new(NULL);
    for (guint i = 0; i < texts->len; i++)
        g_string_append_printf(all, i ? ",%s" : "%s", (const char *)texts->pdata[i]);
    return g_string_free(all, false);
}

/* Each point holds its own copy of every value, several times over. */
static bool check_volume(const struct sweep_experiment *experiment, const struct block *block,
                         GError **error) {
    static const double limit = 256 << 20;
    double total = 0, heaviest = 0;
    const char *culprit = "";
    for (guint i = 0; i < block->axes->len; i++) {
        const struct axis *axis = block->axes->pdata[i];
        double bytes = 0;
        for (guint j = 0; j < axis->values->len; j++)
            bytes += (double)(strlen(axis->key) + strlen(axis->values->pdata[j]));
        bytes *= (double)block->size / axis->values->len;
        culprit = bytes > heaviest ? axis->key : culprit;
        heaviest = MAX(heaviest, bytes);
        total += bytes;
    }
    return total <= limit || bad_input(error,
                                       "%s: with %s the %zu points hold %s of text, past the limit "
                                       "of %s; put long text in a file",
                                       sweep_place(experiment, culprit), culprit, block->size,
                                       number_bytes(total).text, number_bytes(limit).text);
}

struct expansion {
    const struct sweep_experiment *experiment;
    const struct capacity *capacity;
    GPtrArray *zipped;
    size_t limit;
};

static bool fill_block(const struct expansion *expansion, bool smt, struct block *block,
                       GError **error) {
    const struct sweep_experiment *experiment = expansion->experiment;
    const struct axis *first_zipped = NULL;
    block->axes = g_ptr_array_new_with_free_func((GDestroyNotify)axis_destroy);
    block->size = 1;
    for (guint i = 0; i < experiment->entries->len; i++) {
        const struct ini_entry *entry = experiment->entries->pdata[i];
        const bool is_resource =
            options_find_key(experiment->tables, entry->key)->role == ROLE_RESOURCE;
        g_autoptr(GPtrArray) values =
            expand(experiment, entry,
                   is_resource ? capacity_max(expansion->capacity, entry->key, smt) : 0, error);
        if (!values)
            return false;
        if (values->len == 0)
            continue;
        if (strcmp(entry->key, KEY_NAME(smt)) == 0)
            replace_values(values, g_strdup(smt ? "yes" : "no"));
        if (strcmp(entry->key, KEY_NAME(zip)) == 0)
            replace_values(values, joined(expansion->zipped));
        struct axis *axis = g_new(struct axis, 1);
        *axis = (struct axis){entry->key, g_steal_pointer(&values), axis, 1};
        g_ptr_array_add(block->axes, axis);

        if (g_ptr_array_find_with_equal_func(expansion->zipped, axis->key, g_str_equal, NULL))
            axis->leader = first_zipped = first_zipped ? first_zipped : axis;
        if (axis->values->len != axis->leader->values->len)
            return bad_input(
                error, "%s: zip pairs lists of one length, but %s has %u values and %s has %u",
                sweep_place(experiment, KEY_NAME(zip)), axis->leader->key,
                axis->leader->values->len, axis->key, axis->values->len);
        if (axis->leader == axis && (block->size *= axis->values->len) > expansion->limit)
            return bad_input(error, "%s: with %s the sweep is past the limit of %d points",
                             entry->place, entry->key, POINT_LIMIT);
    }
    if (!check_volume(experiment, block, error))
        return false;
    size_t stride = 1;
    for (guint i = block->axes->len; i-- > 0;) {
        struct axis *axis = block->axes->pdata[i];
        axis->stride = stride;
        stride *= axis->leader == axis ? axis->values->len : 1;
    }
    return true;
}

struct product *product_create(const struct sweep_experiment *experiment,
                               const struct capacity *capacity, size_t limit, GError **error) {
    g_autoptr(GPtrArray) zipped = zipped_keys(experiment, error);
    const struct ini_entry *smt = sweep_entry(experiment, KEY_NAME(smt));
    g_autoptr(GPtrArray) flags = zipped && smt ? expand(experiment, smt, 0, error) : NULL;
    if (!zipped || (smt && !flags))
        return NULL;
    if (g_ptr_array_find_with_equal_func(zipped, KEY_NAME(smt), g_str_equal, NULL)) {
        bad_input(error, "%s: smt cannot be zipped; use two sections",
                  sweep_place(experiment, KEY_NAME(zip)));
        return NULL;
    }
    const bool with = flags && g_ptr_array_find_with_equal_func(flags, "yes", g_str_equal, NULL);
    const bool without = !with || g_ptr_array_find_with_equal_func(flags, "no", g_str_equal, NULL);

    g_autoptr(Product) product = g_new0(struct product, 1);
    struct expansion expansion = {experiment, capacity, zipped, limit};
    if (without && !fill_block(&expansion, false, &product->blocks[0], error))
        return NULL;
    expansion.limit -= product->blocks[0].size;
    if (with && !fill_block(&expansion, true, &product->blocks[1], error))
        return NULL;
    return g_steal_pointer(&product);
}

void product_destroy(struct product *product) {
    if (!product)
        return;
    g_clear_pointer(&product->blocks[0].axes, g_ptr_array_unref);
    g_clear_pointer(&product->blocks[1].axes, g_ptr_array_unref);
    g_free(product);
}

size_t product_size(const struct product *product) {
    return product->blocks[0].size + product->blocks[1].size;
}

void product_fill(const struct product *product, size_t index, struct point *point) {
    const struct block *block = &product->blocks[0];
    if (index >= block->size)
        index -= block++->size;
    for (guint i = 0; i < block->axes->len; i++) {
        const struct axis *axis = block->axes->pdata[i];
        point_ask(point, axis->key,
                  axis->values->pdata[index / axis->leader->stride % axis->values->len]);
    }
}
