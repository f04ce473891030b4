#include "drivers/rank/sums.h"

#include <math.h>

enum { MOST_LAYOUTS = 8 };

enum rule { RULE_TOTAL, RULE_MAXIMUM, RULE_NOTE, RULE_ITEM, RULE_LAYOUT };

/* The texts are interned. A layout has a number of hosts, and the names of its first and last. */
struct sum {
    enum rule rule;
    const char *name, *text, *first, *last;
    double number;
};

struct sums {
    GArray *all; /* struct sum */
};

struct sums *sums_create(void) {
    return g_memdup2(&(struct sums){g_array_new(false, false, sizeof(struct sum))},
                     sizeof(struct sums));
}

void sums_destroy(struct sums *sums) {
    if (sums)
        g_array_unref(sums->all);
    g_free(sums);
}

static struct sum *sum_at(const struct sums *sums, guint index) {
    return &g_array_index(sums->all, struct sum, index);
}

static struct sum sum_of(enum rule rule, const char *name, const char *text, double number) {
    return (struct sum){rule, g_intern_string(name), g_intern_string(text), "", "", number};
}

/* Layouts past the limit are counted in a total of the same name. */
static void take(struct sums *sums, struct sum next) {
    guint alike = 0;
    for (guint i = 0; i < sums->all->len; i++) {
        struct sum *sum = sum_at(sums, i);
        if (sum->name != next.name || sum->rule != next.rule)
            continue;
        alike++;
        if (next.rule >= RULE_ITEM && sum->text != next.text)
            continue;
        sum->number =
            next.rule == RULE_MAXIMUM ? fmax(sum->number, next.number) : sum->number + next.number;
        sum->last = next.last;
        return;
    }
    if (next.rule == RULE_LAYOUT && alike == MOST_LAYOUTS)
        sums_add(sums, next.name, next.number);
    else
        g_array_append_val(sums->all, next);
}

void sums_add(struct sums *sums, const char *name, double value) {
    take(sums, sum_of(RULE_TOTAL, name, "", value));
}

void sums_raise(struct sums *sums, const char *name, double value) {
    take(sums, sum_of(RULE_MAXIMUM, name, "", value));
}

void sums_note(struct sums *sums, const char *name, const char *text) {
    if (text)
        take(sums, sum_of(RULE_NOTE, name, text, 0));
}

void sums_list(struct sums *sums, const char *name, const char *item) {
    take(sums, sum_of(RULE_ITEM, name, item, 0));
}

void sums_add_layout(struct sums *sums, const char *name, const char *host, const char *layout) {
    struct sum sum = sum_of(RULE_LAYOUT, name, layout, 1);
    sum.first = sum.last = g_intern_string(host);
    take(sums, sum);
}

double sums_number(const struct sums *sums, const char *name) {
    for (guint i = 0; i < sums->all->len; i++)
        if (sum_at(sums, i)->rule <= RULE_MAXIMUM && g_str_equal(sum_at(sums, i)->name, name))
            return sum_at(sums, i)->number;
    return NAN;
}

const char *sums_text(const struct sums *sums, const char *name) {
    for (guint i = 0; i < sums->all->len; i++)
        if (sum_at(sums, i)->rule == RULE_NOTE && g_str_equal(sum_at(sums, i)->name, name))
            return sum_at(sums, i)->text;
    return NULL;
}

GPtrArray *sums_items(const struct sums *sums, const char *name) {
    GPtrArray *items = g_ptr_array_new();
    for (guint i = 0; i < sums->all->len; i++)
        if (sum_at(sums, i)->rule == RULE_ITEM && g_str_equal(sum_at(sums, i)->name, name))
            g_ptr_array_add(items, (char *)sum_at(sums, i)->text);
    return items;
}

GString *sums_describe_layouts(const struct sums *sums, const char *name) {
    GString *out = g_string_new(NULL);
    for (guint i = 0; i < sums->all->len; i++) {
        const struct sum *layout = sum_at(sums, i);
        if (layout->rule != RULE_LAYOUT || !g_str_equal(layout->name, name))
            continue;
        g_string_append_printf(out, "%s%s", out->len > 0 ? "; " : "", layout->first);
        if (layout->number == 2)
            g_string_append_printf(out, ",%s", layout->last);
        else if (layout->number > 2)
            g_string_append_printf(out, "..%s (%.0f hosts)", layout->last, layout->number);
        g_string_append_printf(out, ": %s", layout->text);
    }
    if (sums_number(sums, name) > 0)
        g_string_append_printf(out, "; other layouts on %.0f more", sums_number(sums, name));
    return out;
}

/* ---- Over many nodes ---- */

#define WIRE_TYPE G_VARIANT_TYPE("a(uayayayayd)")

static GBytes *to_bytes(const struct sums *sums) {
    GVariantBuilder builder;
    g_variant_builder_init(&builder, WIRE_TYPE);
    for (guint i = 0; i < sums->all->len; i++) {
        const struct sum *sum = sum_at(sums, i);
        g_variant_builder_add(&builder, "(u^ay^ay^ay^ayd)", sum->rule, sum->name, sum->text,
                              sum->first, sum->last, sum->number);
    }
    g_autoptr(GVariant) variant = g_variant_ref_sink(g_variant_builder_end(&builder));
    return g_variant_get_data_as_bytes(variant);
}

static void take_bytes(struct sums *sums, GBytes *bytes) {
    g_autoptr(GVariant) variant =
        g_variant_ref_sink(g_variant_new_from_bytes(WIRE_TYPE, bytes, true));
    for (gsize i = 0; i < g_variant_n_children(variant); i++) {
        const char *name = NULL, *text = NULL, *first = NULL, *last = NULL;
        guint32 rule = 0;
        double number = 0;
        g_variant_get_child(variant, i, "(u^&ay^&ay^&ay^&ayd)", &rule, &name, &text, &first, &last,
                            &number);
        take(sums, (struct sum){rule, g_intern_string(name), g_intern_string(text),
                                g_intern_string(first), g_intern_string(last), number});
    }
}

void sums_reduce(struct sums *sums, uint32_t node, uint32_t count, const struct sums_post *post) {
    uint32_t step = 1;
    for (; step < count && !(node & step); step *= 2) {
        g_autoptr(GBytes) bytes =
            node + step < count ? post->receive(post->context, node + step) : NULL;
        if (bytes)
            take_bytes(sums, bytes);
    }
    g_autoptr(GBytes) own = node ? to_bytes(sums) : NULL;
    if (own)
        post->send(post->context, node - step, own);
}
