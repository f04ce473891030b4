/* Points that are written as text, for the tests of common/model/. */
#pragma once

#include "common/results/results.h"

/* A source with one experiment, which has a few keys of each role. */
static inline struct results *source_create(const char *experiment_name) {
    static const struct option_spec *const tables[] = {sweep_keys, command_keys, launch_keys, NULL};
    static const char *const names[] = {"command", "size",  "steps", "scaling", "variant",
                                        "label",   "cores", "bind",  "rounds"};
    struct results *source = results_create("");
    struct experiment *experiment = experiment_create(experiment_name, "command", NULL);
    g_ptr_array_add(source->experiments, experiment);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        const struct option_spec *spec = options_find_key(tables, names[i]);
        struct column *column = experiment_set_column(experiment, spec->name, spec->role, NULL);
        column->fallback = spec->fallback;
        column->is_shorthand = spec->shorthand;
    }
    return source;
}

/* Adds a point that was asked for with keys such as "size=8;cores=2". */
static inline struct point *source_add(struct results *source, const char *keys) {
    struct point *point = point_create(source->experiments->pdata[0]);
    g_auto(GStrv) pairs = g_strsplit(keys, ";", -1);
    for (char **pair = pairs; *pair; pair++) {
        g_auto(GStrv) parts = g_strsplit(*pair, "=", 2);
        point_ask(point, parts[0], parts[1]);
    }
    results_add_point(source, point);
    return point;
}
