/* The checks of `shoal doctor`, each of which tries the real thing. */
#pragma once

#include "common/record.h"
#include "jobs/allocation/launcher.h"

struct patient {
    const struct record *keys;
    struct allocation allocation;
    const char *const *environment;
    struct launcher *launcher; /* once doctor_check_mpi has found one */
};

struct finding {
    char *text;
    const char *advice; /* NULL if all is well */
};

struct finding doctor_check_mpi(struct patient *patient);
struct finding doctor_check_binding(struct patient *patient);
struct finding doctor_check_slurm(struct patient *patient);
struct finding doctor_check_counters(struct patient *patient);
struct finding doctor_check_ceiling(struct patient *patient);
struct finding doctor_check_gnuplot(struct patient *patient);
