/* A simulated machine, which says by what factor each launch in turn is slow. */
#include "tests/support/machine.h"

#include "tests/support/studies.h"

#include <math.h>

static const struct model {
    const char *name;
    double noise, wander, correlation, every_other, hump;
} models[] = {
    {"steady", .noise = 0.03},
    {"drifting", .noise = 0.015, .wander = 0.1, .correlation = 0.95},
    {"alternating", .noise = 0.003, .every_other = 0.1},
    {"humped", .noise = 0.01, .hump = 0.1},
    {"nightly", .wander = 0.02, .correlation = 0.7},
};

struct machine {
    const struct model *model; /* NULL for a recording */
    GArray *recording;
    GRand *random;
    double level;
    guint launches;
};

static GArray *read_recording(const char *path) {
    g_autofree char *text = NULL;
    g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
    GArray *times = g_array_new(false, false, sizeof(double));
    for (char *at = strchr(text, '\n'), *end = NULL;;
         at = end) { /* the first line says what it is */
        const double time = g_ascii_strtod(at, &end);
        if (end == at)
            return times;
        g_array_append_val(times, time);
    }
}

struct machine *machine_create(const char *kind, guint32 seed) {
    struct machine *machine = g_new0(struct machine, 1);
    machine->random = g_rand_new_with_seed(seed);
    machine->launches = g_rand_int(machine->random) / 2;
    machine->level = normal(machine->random);
    for (size_t i = 0; i < G_N_ELEMENTS(models); i++)
        if (g_str_equal(models[i].name, kind))
            machine->model = &models[i];
    if (!machine->model)
        machine->recording = read_recording(kind);
    return machine;
}

void machine_destroy(struct machine *machine) {
    g_clear_pointer(&machine->recording, g_array_unref);
    g_rand_free(machine->random);
    g_free(machine);
}

double machine_next(struct machine *machine) {
    const struct model *model = machine->model;
    const guint launch = machine->launches++;
    if (!model)
        return g_array_index(machine->recording, double, launch % machine->recording->len) /
               g_array_index(machine->recording, double, 0);
    machine->level = model->correlation * machine->level +
                     sqrt(1 - pow(model->correlation, 2)) * normal(machine->random);
    const double hump = g_rand_boolean(machine->random) ? model->hump : 0;
    return (1 + model->every_other * (launch % 2) + hump) *
           exp(model->wander * machine->level + model->noise * normal(machine->random));
}
