#include "drivers/rank/profile/world.h"

#include "drivers/rank/mpi_kinds.h"
#include "drivers/rank/profile/output.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <time.h>

static const void *first_caller;

/* The program may hold the copy of a variable that counts, so it is searched first. */
static void *find(const char *name) {
    void *found = name ? dlsym(RTLD_DEFAULT, name) : NULL;
    return found || !name ? found : interpose_find(name, NULL, first_caller);
}

static int call(const char *name, const word arguments[MAX_ARGUMENTS]) {
    return (int)interpose_call(find(name), name, arguments);
}

/* Calls an MPI function with words. A handle that MPI returns fills a word, or its lower half. */
#define PMPI(name, ...) call("PMPI_" #name, (word[MAX_ARGUMENTS]){__VA_ARGS__})

/* What is needed at each call is looked up once. */
static struct {
    const struct mpi_kind *kind;
    word world;
    int (*type_size)(word, int64_t *);
    int (*rank)(word, int *);
    int (*size)(word, int *);
    int (*is_inter)(word, int *);
    word (*type_from_fortran)(int);
    word (*comm_from_fortran)(int);
} mpi;

static word predefined(struct mpi_handle handle) {
    return handle.variable ? (word)find(handle.variable) : handle.number;
}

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
    if (!find("PMPI_Initialized"))
        return false;
    for (mpi.kind = mpi_kinds; mpi.kind->mark && !find(mpi.kind->mark);)
        mpi.kind++;
    if (!mpi.kind->mark) {
        output_start_mpi(false);
        if (seems_first_rank())
            output_blind("other-mpi");
        return false;
    }
    mpi.world = predefined(mpi.kind->world);
    mpi.type_size = find("PMPI_Type_size_x");
    mpi.rank = find("PMPI_Comm_rank");
    mpi.size = find("PMPI_Comm_size");
    mpi.is_inter = find("PMPI_Comm_test_inter");
    mpi.type_from_fortran = find(mpi.kind->type_from_fortran);
    mpi.comm_from_fortran = find(mpi.kind->comm_from_fortran);
    int rank = 0;
    int level = 0;
    mpi.rank(mpi.world, &rank);
    PMPI(Query_thread, (word)&level);
    output_start_mpi(rank == 0);
    timers_start(level == mpi.kind->thread_multiple);
    return true;
}

/* ---- The size of a call's data ---- */

static int integer(word argument, struct convention convention) {
    return convention.fortran_count ? *(const int *)argument : (int)argument;
}

static int64_t count_at(word array, int64_t index, struct convention convention) {
    return convention.is_large ? ((const int64_t *)array)[index] : ((const int *)array)[index];
}

static int64_t count_of(word argument, struct convention convention) {
    return convention.fortran_count ? count_at(argument, 0, convention)
           : convention.is_large    ? (int64_t)argument
                                    : (int)argument;
}

static word handle_of(word argument, struct convention convention, word (*from_fortran)(int)) {
    if (!convention.fortran_count)
        return argument;
    return from_fortran ? from_fortran(integer(argument, convention))
                        : (word)integer(argument, convention);
}

static int ask(int (*question)(word, int *), word communicator, struct convention convention) {
    int answer = 0;
    question(handle_of(communicator, convention, mpi.comm_from_fortran), &answer);
    return answer;
}

static int64_t elements(struct payload payload, const word arguments[MAX_ARGUMENTS],
                        struct convention convention) {
    const word count = arguments[payload.count];
    const word other = arguments[payload.other];
    switch (payload.kind) {
    case PAYLOAD_NOTHING:
        return 0;
    case PAYLOAD_BUFFER:
        return count_of(count, convention);
    case PAYLOAD_MESSAGE:
        return integer(other, convention) == mpi.kind->no_process ? 0 : count_of(count, convention);
    case PAYLOAD_ROOTED: {
        const int root = integer(other, convention);
        return root < 0 || root == ask(mpi.rank, arguments[payload.other + 1], convention)
                   ? 0
                   : count_of(count, convention);
    }
    case PAYLOAD_FROM_EACH:
    case PAYLOAD_COUNTS:
        break;
    }
    /* Between two groups, these functions differ in whose size counts. */
    const int64_t ranks =
        ask(mpi.is_inter, other, convention) ? 0 : ask(mpi.size, other, convention);
    if (payload.kind == PAYLOAD_FROM_EACH)
        return ranks * count_of(count, convention);
    int64_t sum = 0;
    for (int64_t rank = 0; rank < ranks; rank++)
        sum += count_at(count, rank, convention);
    return sum;
}

int64_t world_bytes(struct payload payload, const word arguments[MAX_ARGUMENTS],
                    struct convention convention) {
    const int64_t count = elements(payload, arguments, convention);
    int64_t size = 0;
    if (count > 0)
        mpi.type_size(handle_of(arguments[payload.type], convention, mpi.type_from_fortran), &size);
    return count * size;
}

/* ---- Bringing the totals together ---- */

/* A rank that runs without this library never comes, and the program must end all the same. */
static bool await_all_ranks(void) {
    const time_t start = time(NULL);
    word request = 0, status[8];
    PMPI(Ibarrier, mpi.world, (word)&request);
    int has_all = false;
    while (PMPI(Test, (word)&request, (word)&has_all, (word)status) == 0 && !has_all &&
           time(NULL) - start <= output_timeout())
        nanosleep(&(struct timespec){.tv_nsec = 200000}, NULL);
    return has_all;
}

static void merge_sites(const struct sites *from, struct sites *into, const int *count) {
    for (int i = 0; i < *count; i++)
        sites_merge(into + i, from + i);
}

/* A reduction, so that no rank ever holds more than a few tables. */
static void reduce_sites(struct sites *all) {
    word table = 0, merge = 0;
    PMPI(Type_contiguous, sizeof *all, predefined(mpi.kind->byte), (word)&table);
    PMPI(Type_commit, (word)&table);
    PMPI(Op_create, (word)merge_sites, true, (word)&merge);
    PMPI(Reduce, (word)sites_locate_own(), (word)all, 1, table, merge, 0, mpi.world);
    PMPI(Op_free, (word)&merge);
    PMPI(Type_free, (word)&table);
}

void world_finish(const struct totals *totals, const char *const *functions) {
    if (!await_all_ranks()) {
        output_blind("absent-ranks");
        return;
    }
    const word byte = predefined(mpi.kind->byte);
    int rank = 0;
    int size = 0;
    mpi.rank(mpi.world, &rank);
    mpi.size(mpi.world, &size);
    struct totals *all_totals = calloc(rank == 0 ? (size_t)size : 1, sizeof *all_totals);
    bool has_room = all_totals != NULL;
    PMPI(Bcast, (word)&has_room, sizeof has_room, byte, 0, mpi.world);
    if (has_room) {
        static struct sites all_sites;
        reduce_sites(&all_sites);
        PMPI(Gather, (word)totals, sizeof *totals, byte, (word)all_totals, sizeof *totals, byte, 0,
             mpi.world);
        if (rank == 0)
            output_program(
                &(struct program_totals){(size_t)size, all_totals, &all_sites, functions});
    }
    free(all_totals);
}
