/* Numbers, versions and numbered names come in the order that people expect. */
#include "common/order.h"

static void assert_order(const char *key, const char *given, const char *expected) {
    g_auto(GStrv) words = g_strsplit(given, " ", -1);
    g_autoptr(GPtrArray) texts = g_ptr_array_new();
    for (char **word = words; *word; word++)
        g_ptr_array_add(texts, *word);
    g_autoptr(GArray) order = natural_order(texts, texts_are_versions(key, texts));
    g_autoptr(GString) sorted = g_string_new(NULL);
    for (guint i = 0; i < order->len; i++)
        g_string_append_printf(sorted, "%s%s", i ? " " : "", words[g_array_index(order, guint, i)]);
    g_assert_cmpstr(sorted->str, ==, expected);
}

static void decimals_stay_numbers(void) {
    assert_order("x", "0.5 0.25 1 0.125", "0.125 0.25 0.5 1");
    assert_order("x", "0.5 0.25 0.10", "0.10 0.25 0.5");
    assert_order("x", "1.50 1.10 1.25", "1.10 1.25 1.50");
    assert_order("conversion", "1.5 1.25", "1.25 1.5");
    assert_order("x", "tol0.5 tol0.25 a=1.5 a=1.25", "tol0.25 tol0.5 a=1.25 a=1.5");
}

static void versions_go_part_by_part(void) {
    assert_order("x", "1.10 1.9 1.11", "1.9 1.10 1.11");
    assert_order("python", "3.12 3.10 3.8", "3.8 3.10 3.12");
    assert_order("x", "0.10 0.9", "0.9 0.10");
    assert_order("param.version", "1.12 1.8", "1.8 1.12");
    assert_order("x", "2 1.12 1.8.1 1.8", "1.8 1.8.1 1.12 2");
    assert_order("x", "v0.10 v0.10-rc1 v0.9.1 v0.9", "v0.9 v0.9.1 v0.10-rc1 v0.10");
}

static void only_numbered_names_move(void) {
    assert_order("x", "serial gcc-12 mpi gcc-9", "serial gcc-9 gcc-12 mpi");
    assert_order("x", "512K 1M 2M", "512K 1M 2M");
    assert_order("x", "12ab4f0 3cde901 9f00aa1", "12ab4f0 3cde901 9f00aa1");
    assert_order("x", "30.01.2024 02.02.2024", "30.01.2024 02.02.2024");
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/order/decimals", decimals_stay_numbers);
    g_test_add_func("/order/versions", versions_go_part_by_part);
    g_test_add_func("/order/names", only_numbered_names_move);
    return g_test_run();
}
