#include "drivers/rank/profile/world.h"

#include "drivers/rank/profile/output.h"

#include <dlfcn.h>
#include <mpi.h>
#include <stdlib.h>
#include <time.h>

static const void *first_caller;

/* The program may hold the copy of a variable that counts, so it is searched first. */
static void *find(const char *name) {
    void *found = dlsym(RTLD_DEFAULT, name);
    return found ? found : interpose_find(name, NULL, first_caller);
}

#define FIND(name) ((__typeof__(&(PMPI_##name)))find("PMPI_" #name))

/* Open MPI's handles are the addresses of its variables. Those of MPICH and its derivatives are
 * numbers, which Fortran uses as they are. */
#ifdef OPEN_MPI
#undef OMPI_PREDEFINED_GLOBAL
#define OMPI_PREDEFINED_GLOBAL(type, global) ((type)find(#global))
#define MARK_OF_KIND "ompi_mpi_comm_world"
#define FROM_FORTRAN(kind, handle) mpi.kind##_f2c(handle)
#else
#define MARK_OF_KIND "MPIR_Dup_fn"
#define FROM_FORTRAN(kind, handle) (handle)
#endif

/* What is needed at each call is looked up once. */
static struct {
    int (*type_size)(MPI_Datatype, MPI_Count *);
    int (*rank)(MPI_Comm, int *);
    int (*size)(MPI_Comm, int *);
    int (*is_inter)(MPI_Comm, int *);
    MPI_Datatype (*type_f2c)(MPI_Fint);
    MPI_Comm (*comm_f2c)(MPI_Fint);
} mpi;

/* Ranks that cannot be asked for their number have it from their launcher. */
static bool seems_first_rank(void) {
    static const char *const names[] = {"PMI_RANK", "PMIX_RANK", "SLURM_PROCID"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        const char *rank = getenv(names[i]);
        if (rank)
            return rank[0] == '0';
    }
    return true;
}

bool world_start(const void *caller) {
    first_caller = caller;
    if (!find(MARK_OF_KIND)) {
        output_start_mpi(false);
        if (seems_first_rank())
            output_blind("other-mpi");
        return false;
    }
    mpi.type_size = FIND(Type_size_x);
    mpi.rank = FIND(Comm_rank);
    mpi.size = FIND(Comm_size);
    mpi.is_inter = FIND(Comm_test_inter);
    mpi.type_f2c = find("PMPI_Type_f2c");
    mpi.comm_f2c = find("PMPI_Comm_f2c");
    int rank = 0;
    int level = 0;
    mpi.rank(MPI_COMM_WORLD, &rank);
    FIND(Query_thread)(&level);
    output_start_mpi(rank == 0);
    timers_start(level == MPI_THREAD_MULTIPLE);
    return true;
}

static int integer(word argument, bool is_fortran) {
    return is_fortran ? *(const MPI_Fint *)argument : (int)argument;
}

static int ask(int (*question)(MPI_Comm, int *), word communicator, bool is_fortran) {
    int answer = 0;
    question(is_fortran ? FROM_FORTRAN(comm, integer(communicator, true)) : (MPI_Comm)communicator,
             &answer);
    return answer;
}

static int64_t elements(struct payload payload, const word arguments[MAX_ARGUMENTS],
                        bool is_fortran) {
    const word count = arguments[payload.count];
    const word other = arguments[payload.other];
    switch (payload.kind) {
    case PAYLOAD_NOTHING:
        return 0;
    case PAYLOAD_BUFFER:
        return integer(count, is_fortran);
    case PAYLOAD_MESSAGE:
        return integer(other, is_fortran) == MPI_PROC_NULL ? 0 : integer(count, is_fortran);
    case PAYLOAD_ROOTED: {
        const int root = integer(other, is_fortran);
        return root < 0 || root == ask(mpi.rank, arguments[payload.other + 1], is_fortran)
                   ? 0
                   : integer(count, is_fortran);
    }
    case PAYLOAD_FROM_EACH:
    case PAYLOAD_COUNTS:
        break;
    }
    /* Between two groups, these functions differ in whose size counts. */
    const int64_t ranks =
        ask(mpi.is_inter, other, is_fortran) ? 0 : ask(mpi.size, other, is_fortran);
    if (payload.kind == PAYLOAD_FROM_EACH)
        return ranks * integer(count, is_fortran);
    int64_t sum = 0;
    for (int64_t rank = 0; rank < ranks; rank++)
        sum += ((const int *)count)[rank];
    return sum;
}

int64_t world_bytes(struct payload payload, const word arguments[MAX_ARGUMENTS], bool is_fortran) {
    const int64_t count = elements(payload, arguments, is_fortran);
    if (count <= 0)
        return 0;
    const word type = arguments[payload.type];
    MPI_Count size = 0;
    mpi.type_size(is_fortran ? FROM_FORTRAN(type, integer(type, true)) : (MPI_Datatype)type, &size);
    return count * size;
}

/* A rank that runs without this library never comes, and the program must end all the same. */
static bool await_all_ranks(void) {
    int (*const test)(MPI_Request *, int *, MPI_Status *) = FIND(Test);
    const time_t start = time(NULL);
    MPI_Request request;
    FIND(Ibarrier)(MPI_COMM_WORLD, &request);
    int has_all = false;
    while (test(&request, &has_all, MPI_STATUS_IGNORE) == MPI_SUCCESS && !has_all &&
           time(NULL) - start <= output_timeout())
        nanosleep(&(struct timespec){.tv_nsec = 200000}, NULL);
    return has_all;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): MPI sets the signature */
static void merge_sites(void *from, void *into, int *count, MPI_Datatype *type) {
    (void)type;
    for (int i = 0; i < *count; i++)
        sites_merge((struct sites *)into + i, (const struct sites *)from + i);
}

/* A reduction, so that no rank ever holds more than a few tables. */
static void reduce_sites(const struct sites *own, struct sites *all) {
    static struct sites located;
    sites_locate(&located, own);
    MPI_Datatype table;
    MPI_Op merge;
    FIND(Type_contiguous)(sizeof located / sizeof(int64_t), MPI_INT64_T, &table);
    FIND(Type_commit)(&table);
    FIND(Op_create)(merge_sites, true, &merge);
    FIND(Reduce)(&located, all, 1, table, merge, 0, MPI_COMM_WORLD);
    FIND(Op_free)(&merge);
    FIND(Type_free)(&table);
}

void world_finish(const struct totals *totals, const struct sites *own,
                  const char *const *functions) {
    if (!await_all_ranks()) {
        output_blind("absent-ranks");
        return;
    }
    int rank = 0;
    int size = 0;
    mpi.rank(MPI_COMM_WORLD, &rank);
    mpi.size(MPI_COMM_WORLD, &size);
    struct totals *all_totals = calloc(rank == 0 ? (size_t)size : 1, sizeof *all_totals);
    int has_room = all_totals != NULL;
    FIND(Bcast)(&has_room, 1, MPI_INT, 0, MPI_COMM_WORLD);
    if (has_room) {
        static struct sites all_sites;
        reduce_sites(own, &all_sites);
        FIND(Gather)
        (totals, sizeof *totals, MPI_BYTE, all_totals, sizeof *totals, MPI_BYTE, 0, MPI_COMM_WORLD);
        if (rank == 0)
            output_program(
                &(struct program_totals){(size_t)size, all_totals, &all_sites, functions});
    }
    free(all_totals);
}
