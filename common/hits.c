#include "common/hits.h"

#include "common/error.h"
#include "common/files.h"
#include "common/text.h"

#include <fcntl.h>
#include <math.h>
#include <sys/file.h>
#include <unistd.h>

struct hit_table *hit_table_create(void) {
    const struct hit_table table = {g_array_new(false, false, sizeof(struct hit)), .problem = ""};
    return g_memdup2(&table, sizeof table);
}

void hit_table_destroy(struct hit_table *table) {
    if (table)
        g_array_unref(table->hits);
    g_free(table);
}

/* ---- The counts ---- */

static int by_address(const void *left, const void *right) {
    const struct hit *a = left, *b = right;
    return a->object != b->object ? (a->object > b->object) - (a->object < b->object)
                                  : (a->offset > b->offset) - (a->offset < b->offset);
}

static int commonest_first(const void *left, const void *right) {
    const struct hit *a = left, *b = right;
    return (a->count < b->count) - (a->count > b->count);
}

static void join_equal(GArray *hits) {
    g_array_sort(hits, by_address);
    struct hit *all = (struct hit *)(void *)hits->data;
    guint kept = 0;
    for (guint i = 0; i < hits->len; i++) {
        if (kept && by_address(&all[kept - 1], &all[i]) == 0)
            hit_add(&all[kept - 1], &all[i]);
        else
            all[kept++] = all[i];
    }
    g_array_set_size(hits, kept);
}

static void tidy(GArray *hits) {
    join_equal(hits);
    if (hits->len <= MOST_HITS)
        return;
    g_array_sort(hits, commonest_first);
    for (guint i = MOST_HITS; i < hits->len; i++)
        g_array_index(hits, struct hit, i).offset = 0;
    join_equal(hits);
}

void hit_table_add(struct hit_table *table, struct hit hit) {
    g_array_append_val(table->hits, hit);
    if (table->hits->len >= 2 * MOST_HITS)
        tidy(table->hits);
}

/* All but the memory, which adds up only within a node. */
static void merge(struct hit_table *into, const struct hit_table *from) {
    for (guint i = 0; i < from->hits->len; i++)
        hit_table_add(into, g_array_index(from->hits, struct hit, i));
    into->ranks += from->ranks;
    into->marked += from->marked;
    into->span = fmax(into->span, from->span);
    into->largest = fmax(into->largest, from->largest);
    into->seen += from->seen;
    into->missed += from->missed;
    into->problem = *into->problem ? into->problem : from->problem;
}

/* ---- A node's file: the totals, and for each object its name and its hits ---- */

#define HIT_TYPE "(tttttt)"
#define FILE_TYPE "(ttdddddsa(aya" HIT_TYPE "))"
#define SUFFIX ".hits"

/* The hits must be in order. */
static GVariant *to_variant(const struct hit_table *table) {
    GVariantBuilder objects;
    g_variant_builder_init(&objects, G_VARIANT_TYPE("a(aya" HIT_TYPE ")"));
    const struct hit *all = (const struct hit *)(void *)table->hits->data;
    for (guint first = 0, end = 0; first < table->hits->len; first = end) {
        while (end < table->hits->len && all[end].object == all[first].object)
            end++;
        g_variant_builder_add(&objects, "(^ay@a" HIT_TYPE ")",
                              g_quark_to_string((GQuark)all[first].object),
                              g_variant_new_fixed_array(G_VARIANT_TYPE(HIT_TYPE), all + first,
                                                        end - first, sizeof *all));
    }
    return g_variant_new(FILE_TYPE, table->ranks, table->marked, table->span, table->seen,
                         table->missed, table->memory, table->largest, table->problem, &objects);
}

/* A file that is empty or cut short has no ranks. */
static struct hit_table *read_file(const char *path, GError **error) {
    char *bytes = NULL;
    gsize length = 0;
    if (!g_file_get_contents(path, &bytes, &length, NULL)) {
        files_fail(error, "cannot read", path);
        return NULL;
    }
    g_autoptr(GVariant) variant = g_variant_ref_sink(
        g_variant_new_from_data(G_VARIANT_TYPE(FILE_TYPE), bytes, length, false, g_free, bytes));
    struct hit_table *table = hit_table_create();
    if (!g_variant_is_normal_form(variant))
        return table;
    g_autoptr(GVariantIter) objects = NULL;
    g_autofree char *problem = NULL;
    g_variant_get(variant, FILE_TYPE, &table->ranks, &table->marked, &table->span, &table->seen,
                  &table->missed, &table->memory, &table->largest, &problem, &objects);
    table->problem = g_intern_string(problem);
    const char *object = NULL;
    for (GVariant *hits = NULL;
         g_variant_iter_next(objects, "(^&ay@a" HIT_TYPE ")", &object, &hits);
         g_variant_unref(hits)) {
        gsize count = 0;
        const struct hit *all = g_variant_get_fixed_array(hits, &count, sizeof *all);
        const GQuark quark = g_quark_from_string(object);
        for (gsize i = 0; i < count; i++)
            hit_table_add(table, (struct hit){quark, all[i].offset, all[i].count, all[i].of_main,
                                              all[i].worker, all[i].lead});
    }
    return table;
}

static bool add_to_file(const struct hit_table *table, int file, const char *path, GError **error) {
    g_autoptr(HitTable) node = read_file(path, error);
    if (!node)
        return false;
    merge(node, table);
    node->memory += table->memory;
    tidy(node->hits);
    g_autoptr(GVariant) variant = g_variant_ref_sink(to_variant(node));
    const GString bytes = {(char *)g_variant_get_data(variant), .len = g_variant_get_size(variant)};
    return (ftruncate(file, 0) == 0 && files_append(file, &bytes)) ||
           files_fail(error, "cannot write", path);
}

bool hit_table_save(const struct hit_table *table, const char *folder, const char *host,
                    GError **error) {
    g_autofree char *name = g_strdelimit(g_strconcat(host, SUFFIX, NULL), "/", '_');
    g_autofree char *path = g_build_filename(folder, name, NULL);
    const int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (file < 0)
        return files_fail(error, "cannot write", path);
    const bool fine = flock(file, LOCK_EX) == 0 ? add_to_file(table, file, path, error)
                                                : files_fail(error, "cannot lock", path);
    close(file);
    return fine;
}

struct hit_table *hit_table_load(const char *folder, GError **error) {
    g_autoptr(GPtrArray) paths = files_list(folder, SUFFIX, error);
    g_autoptr(HitTable) all = paths ? hit_table_create() : NULL;
    for (guint i = 0; paths && i < paths->len; i++) {
        g_autoptr(HitTable) node = read_file(paths->pdata[i], error);
        if (!node)
            return NULL;
        merge(all, node);
        all->memory = fmax(all->memory, node->memory);
    }
    if (all)
        tidy(all->hits);
    return g_steal_pointer(&all);
}

/* ---- Whose code it is ---- */

/* MPI includes the libraries through which it drives the network. Python's packages add a digest
 * to the name of a library that they bring along. */
static const char mpi_objects[] =
    "^(mca_\\w+\\.so|lib(mpi(ch|fort|cxx)?"
    "(_(abi|cxx|mpifh|usempi|gtl|aocc|amd|cray|gnu|ibm|intel|nvidia|pgi)\\w*)?"
    "|open-(pal|rte)|mca_\\w+|pmi[x2]?|fabric|\\w+-fi|uc[cmpst](_\\w+)?"
    "|psm(\\d|_infinipath)|cxi|hcoll|ibverbs|mlx\\d|xpmem)[-.])";

static const char *const objects_of[] = {
    [OWNER_SYSTEM] = "^(\\[vdso\\]$|lib(c|pthread|rt)[-.])",
    [OWNER_MPI] = mpi_objects,
    [OWNER_OPENMP] = "^lib(gomp|omp|iomp5|nvomp|craymp)[-.]",
    [OWNER_PROFILER] = "^libshoal-profile",
};

enum code_owner owner_of_object(const char *path) {
    g_autofree char *name = g_path_get_basename(path);
    for (enum code_owner owner = OWNER_SYSTEM; owner < G_N_ELEMENTS(objects_of); owner++)
        if (g_regex_match(text_regex(objects_of[owner], G_REGEX_RAW), name, 0, NULL))
            return owner;
    return OWNER_PROGRAM;
}

enum code_owner owner_of_symbol(const char *symbol, const char **proof) {
    static const struct {
        enum code_owner owner;
        const char *symbols, *proof;
    } runtimes[] = {{OWNER_MPI, "^(P?MPI[A-Z]*_|(ompi|opal|mca|ofi|uc[pt])_)", "PMPI_Finalize"},
                    {OWNER_OPENMP, "^(GOMP|gomp)_", "gomp_team_start"},
                    {OWNER_OPENMP, "^(_Z.*)?__kmpc?_", "__kmpc_fork_call"}};
    for (size_t i = 0; i < G_N_ELEMENTS(runtimes); i++)
        if (g_regex_match(text_regex(runtimes[i].symbols, G_REGEX_RAW), symbol, 0, NULL)) {
            *proof = runtimes[i].proof;
            return runtimes[i].owner;
        }
    return OWNER_PROGRAM;
}
