/* Reads a rank's number and company from the variables that launchers set. */
#include "drivers/rank/origin.h"

#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

static bool read_variable(const char *name, uint32_t *value) {
    const char *text = g_getenv(name);
    guint64 number = 0;
    if (!text || !g_ascii_string_to_unsigned(text, 10, 0, UINT32_MAX, &number, NULL))
        return false;
    *value = (uint32_t)number;
    return true;
}

/* One node's entry in a list such as "4(x2),3", which stands for 4, 4, 3. */
static uint32_t tasks_on_node(const char *list, uint64_t node) {
    for (const char *next = list; next;) {
        char *end = NULL;
        const uint64_t tasks = strtoull(next, &end, 10);
        const uint64_t nodes = g_str_has_prefix(end, "(x") ? strtoull(end + 2, &end, 10) : 1;
        if (node < nodes)
            return (uint32_t)tasks;
        node -= nodes;
        next = strchr(end, ',');
        next += next ? 1 : 0;
    }
    return 0;
}

static bool from_open_mpi(struct origin *origin) {
    return read_variable("OMPI_COMM_WORLD_RANK", &origin->rank) &&
           read_variable("OMPI_COMM_WORLD_SIZE", &origin->size) &&
           read_variable("OMPI_COMM_WORLD_LOCAL_RANK", &origin->local_rank) &&
           read_variable("OMPI_COMM_WORLD_LOCAL_SIZE", &origin->local_size);
}

static bool from_pmi(struct origin *origin) {
    return read_variable("PMI_RANK", &origin->rank) && read_variable("PMI_SIZE", &origin->size);
}

static bool from_hydra(struct origin *origin) {
    return from_pmi(origin) && read_variable("MPI_LOCALRANKID", &origin->local_rank) &&
           read_variable("MPI_LOCALNRANKS", &origin->local_size);
}

/* What is typed into the shell of `srun -n 4 --pty bash` inherits its variables, but runs once. */
static bool is_in_interactive_step(void) {
    uint32_t task = 0;
    return g_getenv("SLURM_PTY_PORT") && read_variable("SLURM_TASK_PID", &task) &&
           task != (uint32_t)getpid();
}

/* A batch script has SLURM_PROCID and SLURM_NTASKS too; only srun sets those of a step. */
static bool from_srun(struct origin *origin) {
    uint32_t node = 0;
    if (is_in_interactive_step() || !read_variable("SLURM_STEP_NUM_TASKS", &origin->size) ||
        !read_variable("SLURM_PROCID", &origin->rank) ||
        !read_variable("SLURM_LOCALID", &origin->local_rank) ||
        !read_variable("SLURM_NODEID", &node))
        return false;
    origin->local_size = tasks_on_node(g_getenv("SLURM_STEP_TASKS_PER_NODE"), node);
    return true;
}

struct origin origin_from_environment(void) {
    /* Inside an allocation mpirun starts its daemons with srun, so srun's word counts for less. */
    static const struct {
        const char *name;
        bool (*read)(struct origin *origin);
    } launchers[] = {
        {"Open MPI's mpirun", from_open_mpi},
        {"MPICH's mpiexec", from_hydra},
        {"srun", from_srun},
        {"a PMI launcher", from_pmi},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(launchers); i++) {
        struct origin origin = {.launcher = launchers[i].name};
        if (launchers[i].read(&origin) && origin.rank < origin.size)
            return origin;
    }
    return (struct origin){.size = 1, .local_size = 1};
}
