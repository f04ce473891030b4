/* When the game allocates, and what it does if that fails. The linker sends its calls here. */
#include <glib.h>

#include "cli/play/files.h"
#include "tests/support/boards.h"

/* An allocator has no argument to carry this in. */
static struct { uint64_t calls, failing_call; } allocations;

static bool granted(void) {
    return ++allocations.calls != allocations.failing_call;
}

#define WRAP(name, parameters, arguments)                                                          \
    void *real_##name parameters __asm__("__real_" #name);                                         \
    void *wrapped_##name parameters __asm__("__wrap_" #name);                                      \
    void *wrapped_##name parameters {                                                              \
        return granted() ? real_##name arguments : NULL;                                           \
    }

WRAP(malloc, (size_t bytes), (bytes))
WRAP(calloc, (size_t count, size_t bytes), (count, bytes))
WRAP(realloc, (void *memory, size_t bytes), (memory, bytes))
WRAP(aligned_alloc, (size_t alignment, size_t bytes), (alignment, bytes))

/* NULL if memory ran out on the way. */
static struct game *started(const struct game_variant *variant) {
    struct game_machinery machinery = board_machinery();
    machinery.variant = variant;
    g_autoptr(Game) game = game_create(30, &machinery);
    return game && game_restart(game, 1, 1) ? g_steal_pointer(&game) : NULL;
}

static void test_no_move_allocates(void) {
    for (const struct game_variant *const *variant = game_variants; *variant; variant++)
        for (enum strategy strategy = 0; strategy < STRATEGY_COUNT; strategy++) {
            allocations.calls = allocations.failing_call = 0;
            g_autoptr(Game) game = started(*variant);
            game->players[0].strategy = strategy;
            const uint64_t at_the_start = allocations.calls;
            game->players[0].computer = true;
            g_assert_true(game_run(game, 100000));
            g_assert_true(at_the_start > 0 && game->players[0].moves > 1000);
            g_assert_cmpuint(allocations.calls, ==, at_the_start);
        }
}

static void test_each_allocation_may_fail(void) {
    for (const struct game_variant *const *variant = game_variants; *variant; variant++) {
        allocations.calls = allocations.failing_call = 0;
        game_destroy(started(*variant));
        for (uint64_t call = allocations.calls; call > 0; call--) {
            allocations.calls = 0;
            allocations.failing_call = call;
            g_assert_null(started(*variant));
        }
    }
    allocations.failing_call = 0;
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/memory/no-move-allocates", test_no_move_allocates);
    g_test_add_func("/memory/each-allocation-may-fail", test_each_allocation_may_fail);
    return g_test_run();
}
