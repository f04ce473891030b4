/* Every variant at 1 to 7 ranks and threads. For ranks, this program starts itself with mpirun. */
#include "kernels/mix.h"
#include "tests/support/ocean_cases.h"

#include <glib.h>
#include <mpi.h>
#include <string.h>

enum { MOST_WORKERS = 7 };

struct split {
    const struct ocean_variant *variant;
    uint32_t ranks, threads;
    enum ocean_decomposition decomposition;
};

static struct ocean_params params_for(const struct split *split, const struct ocean_case *known,
                                      const struct ocean_stencil *stencil) {
    return (struct ocean_params){known->model,        split->variant, stencil, split->threads, 0,
                                 split->decomposition};
}

/* In strips, every stencil runs the small vectors and the default one the large. In blocks and
 * under the sanitizers, the stencils take the small ones in turns. `-m slow` runs all with all. */
static void check_vectors(const struct split *split, bool everything) {
    const struct ocean_stencil *stencils[MOST_STENCILS];
    const size_t count = ocean_stencils_here(stencils);
    const bool in_turns = SANITIZED || split->decomposition == OCEAN_BLOCKS;
    /* Workers that outnumber the cores spend a long run waiting for each other. */
    const bool few_workers = (split->variant->network ? split->ranks : split->threads) <= 2;
    struct ocean_case vectors[OCEAN_VECTORS];
    g_assert_true(ocean_vectors_read(vectors));
    for (size_t v = 0; v < OCEAN_VECTORS; v++)
        for (size_t i = 0; i < count && split->ranks <= vectors[v].model.height; i++) {
            const bool usual = ocean_case_is_small(&vectors[v])
                                   ? !in_turns || i == (v + split->ranks + split->threads) % count
                                   : !in_turns && stencils[i] == ocean_stencil_find("bits", "auto");
            if (everything || (usual && (few_workers || vectors[v].steps <= 1000)))
                g_assert_true(
                    ocean_case_holds(&vectors[v], params_for(split, &vectors[v], stencils[i])));
        }
}

extern const struct ocean_stencil ocean_bits_wide; /* walks down columns on any processor */

enum { RANDOM_OCEANS = 15 }; /* those after them are colonies */

static uint64_t seed_of(const struct split *split, uint64_t i) {
    return i << 16 | split->ranks << 8 | split->threads;
}

/* Working out the answers is most of this test's time, so the ranks share that. */
static struct ocean_case *make_oceans(const struct split *split, size_t count) {
    struct ocean_case *oceans = g_new0(struct ocean_case, count);
    int rank = 0;
    if (split->ranks > 1)
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (size_t i = rank; i < count; i += split->ranks) {
        const uint32_t widest = split->decomposition == OCEAN_BLOCKS ? 150 << i % 4 : 100;
        oceans[i] = i < RANDOM_OCEANS
                        ? ocean_case_random(seed_of(split, i), widest, i % 3 ? 80 : 10)
                        : ocean_case_of_colonies(seed_of(split, i), 150, 120);
    }
    for (size_t i = 0; split->ranks > 1 && i < count; i++)
        MPI_Bcast(&oceans[i], sizeof *oceans, MPI_BYTE, (int)(i % split->ranks), MPI_COMM_WORLD);
    return oceans;
}

/* With any halo that the strips allow, down to strips of one row and threads without any. */
static void check_random_oceans(const struct split *split) {
    const struct ocean_stencil *stencils[MOST_STENCILS];
    size_t count = ocean_stencils_here(stencils);
    stencils[count++] = &ocean_bits_wide;
    g_autofree struct ocean_case *oceans = make_oceans(split, RANDOM_OCEANS + count);
    for (size_t i = 0; i < RANDOM_OCEANS + count; i++) {
        struct ocean_params params = params_for(split, &oceans[i], stencils[i % count]);
        const uint64_t deepest = ocean_deepest_halo(&params, split->ranks);
        if (deepest == 0)
            continue;
        params.halo = 1 + (uint32_t)(mix(seed_of(split, i)) %
                                     (i < RANDOM_OCEANS ? deepest : MIN(deepest, 6)));
        g_assert_true(ocean_case_holds(&oceans[i], params));
    }
}

static void look(const struct ocean_params *params, const struct ocean_view *view, int8_t *cells) {
    struct ocean *ocean = ocean_create(params);
    g_assert_nonnull(ocean);
    ocean_reset(ocean);
    ocean_advance(ocean, 9, NULL);
    ocean_read(ocean, view, cells);
    ocean_destroy(ocean);
}

static void check_view(const struct split *split) {
    const struct ocean_view view = {.x = 50, .y = 40, .columns = 30, .rows = 20, .step = 3};
    const struct ocean_model model = {70, 53, 1, 0.5, 0.25, 2, 3, 10, 20};
    const struct ocean_stencil *stencil = ocean_stencil_find("bits", "auto");
    int8_t expected[30 * 20], seen[30 * 20];
    look(&(struct ocean_params){model, &ocean_serial, stencil, 1, 0, OCEAN_STRIPS}, &view,
         expected);
    look(&(struct ocean_params){model, split->variant, stencil, split->threads, 0,
                                split->decomposition},
         &view, seen);
    g_assert_cmpmem(seen, sizeof seen, expected, sizeof expected);
}

static void check_split(const struct split *split, bool everything) {
    check_vectors(split, everything);
    check_random_oceans(split);
    check_view(split);
}

static void test_threads(const void *data) {
    check_split(data, g_test_slow());
}

/* Threads count down as ranks count up, so both go from 1 to 7. */
static int run_as_rank(bool everything) {
    int provided = 0, ranks = 0;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    for (const struct ocean_variant *const *variant = ocean_variants; *variant; variant++)
        if ((*variant)->network) {
            struct split split = {
                *variant, ranks, (*variant)->threaded ? MOST_WORKERS + 1 - ranks : 1, OCEAN_STRIPS};
            check_split(&split, everything);
            split.decomposition = OCEAN_BLOCKS;
            check_split(&split, everything);
        }
    return MPI_Finalize();
}

static void test_ranks(const void *data) {
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *ranks = g_strdup_printf("%u", GPOINTER_TO_UINT(data));
    const char *extent = g_test_slow() ? "everything" : "most";
    const char *command[] = {"mpirun", "--bind-to", "none", "-n", ranks,
                             self,     "--rank",    extent, NULL};

    /* There are more threads than cores, and OpenMP cannot see those of other ranks. */
    g_auto(GStrv) environment =
        g_environ_setenv(g_get_environ(), "OMP_WAIT_POLICY", "passive", true);
    g_autoptr(GError) error = NULL;
    int status = 0;
    g_spawn_sync(NULL, (char **)command, environment, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, NULL,
                 &status, &error);
    g_assert_no_error(error);
    g_assert_cmpint(status, ==, 0);
}

int main(int argc, char **argv) {
    if (argc == 3 && strcmp(argv[1], "--rank") == 0)
        return run_as_rank(strcmp(argv[2], "everything") == 0);

    g_test_init(&argc, &argv, NULL);
    for (uint32_t count = 1; count <= MOST_WORKERS; count++) {
        if (SANITIZED && !g_test_slow() && count > 3 && count != 5)
            continue; /* these reach no further code */
        for (const struct ocean_variant *const *variant = ocean_variants; *variant; variant++) {
            if ((*variant)->network || (count > 1 && !(*variant)->threaded))
                continue;
            const struct split split = {*variant, 1, count, OCEAN_STRIPS};
            g_autofree char *path = g_strdup_printf("/ocean/%s/%u", (*variant)->name, count);
            g_test_add_data_func_full(path, g_memdup2(&split, sizeof split), test_threads, g_free);
        }
        g_autofree char *path = g_strdup_printf("/ocean/ranks/%u", count);
        g_test_add_data_func(path, GUINT_TO_POINTER(count), test_ranks);
    }
    return g_test_run();
}
