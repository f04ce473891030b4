# `profile = yes`, on programs whose losses are known.
#
# Other tests take the CPUs meanwhile. So a figure is compared with what the program measured of
# itself, or with a bound that a sleep guarantees, and never with what an idle machine would give.

load ../support/sweep
load ../support/common
load ../support/mpich
load ../support/profile

setup_file() {
    mpicc -g -O2 -fopenmp "$SOURCES/known.c" -o "$BATS_FILE_TMPDIR/known"
}

setup() {
    enter_scratch
    cp "$BATS_FILE_TMPDIR/known" .
}

# Writes ./script, which keeps what its program prints in own-NAME, or own-NAME.profiled.
write_script() {
    cat >script <<'SH'
#!/bin/sh
name=$1
shift
"$@" >>"own-$name${SHOAL_PROFILE:+.profiled}"
SH
    chmod +x script
}

# assert_as_measured NAME METRIC...: against the median of what the program found of itself.
assert_as_measured() {
    local metric
    for metric in "${@:2}"; do
        assert_near "$(figure "$metric" "param.name=$1")" \
            "$(sed -n "s/^$metric //p" "own-$1.profiled" | sort -n | sed -n 2p)" 0.02 || return
    done
}

@test "a hybrid program behind a script has the figures that it measures of itself" {
    write_script
    profile './script {name} ./known mpi {name} 20 30 30 30 20' param.name=loop,single \
        parallel=hybrid ranks=2 threads=2
    for name in loop single; do
        assert_as_measured $name parallel_efficiency load_balance communication_efficiency \
            openmp_efficiency openmp_serialisation openmp_balance
    done
    assert_equal "$(figure samples | paste -sd ' ')" '1 1'
    assert_equal "$(find results/output -type f)" ''
}

assert_openmp() {
    write_script
    profile './script {name} ./known plain {name} 20 15 30 0 0' param.name=barrier,tasks,critical,lock \
        parallel=openmp threads=3
    for name in barrier tasks critical lock; do
        assert_as_measured $name parallel_efficiency openmp_serialisation openmp_balance
    done
    assert_equal "$(figure load_balance 2>/dev/null)" ''
    assert_finding 'lost to ... among threads'
}

@test "waits and tasks are told apart under gcc's OpenMP" {
    assert_openmp
}

@test "waits and tasks are told apart under LLVM's OpenMP" {
    needs clang
    OMPI_CC=clang MPICH_CC=clang mpicc -g -O2 -fopenmp "$SOURCES/known.c" -o known
    assert_openmp
}

@test "the report names the rank and the line, and colours the tree" {
    draw_charts
    run -0 shoal run workload=command 'command=./known mpi none 0 5 0 150 0' parallel=mpi ranks=1,3 \
        rounds=1 profile=yes oversubscribe=yes -o results
    assert_equal "$(figure busiest_rank ranks=3)" 0
    local site factor
    site=known.c:$(line_of known.c '^    MPI_Allreduce')
    factor=$(figure load_balance ranks=3 | awk '{ printf "%.1f", 1 / $1 }')
    assert_finding "lost to ... rank 0 ... $factor ... MPI_Allreduce ($site)"
    assert_contains "$(<results/report.html)" '<td class="number poor">'
    assert_equal "$(cells results/calls.csv calls ranks=3 "site=$site")" 12
    assert_equal "$(cells results/calls.csv bytes ranks=3 "site=$site")" 768
    assert_near "$(figure computation_scaling ranks=3)" \
        "$(figure useful_core_seconds | paste -s | awk '{ print $1 / $2 }')" 1e-5
    assert_near "$(cells results/metrics.csv median ranks=3 metric=global_efficiency)" \
        "$(awk "BEGIN { print $(figure parallel_efficiency ranks=3) * $(figure computation_scaling ranks=3) }")" 1e-5
    [[ -s results/charts/command-core_seconds.png && -s results/charts/command-rank_spread.png ]]

    mkdir later && cp results/calls.csv later
    run -2 shoal report later/calls.csv -o later
    printf 'size,seconds\n1,1\n' >unprofiled.csv
    shoal report unprofiled.csv -o later
    [[ ! -e later/calls.csv ]]
}

@test "serial code, communication and repeated work are each named when they lose most" {
    while IFS='|' read -r cause keys arguments; do
        rm -rf results
        # shellcheck disable=SC2086 # the keys are several words
        profile "./known $arguments" $keys </dev/null
        assert_finding "lost to $cause"
    done <<'TABLE'
serial code|parallel=openmp threads=2|plain loop 100 1 0 0 0
communication|parallel=mpi ranks=2|mpi none 0 1 0 0 50
slower computation|parallel=openmp threads=1,3|plain loop 0 100 0 0 0
TABLE
}

@test "under weak scaling the useful time is compared for each core" {
    profile './known plain loop 0 {size} 0 0 0' parallel=openmp threads=1,2 scaling=weak size=20
    assert_near "$(figure computation_scaling threads=2)" \
        "$(figure useful_core_seconds | paste -s | awk '{ print $1 / ($2 / 2) }')" 1e-5
}

@test "each family of calls is counted, also from threads at once, and does what it did" {
    mpicc -g -O2 -fopenmp "$SOURCES/calls.c" -o calls
    write_script
    profile './script all ./calls' parallel=hybrid ranks=2 threads=3
    assert_equal "$(sort -u own-all own-all.profiled)" 'sum 6, gift 11, refused 1'
    assert_equal "$(<written)" abcdef
    while read -r name calls bytes; do
        assert_equal "$name $(cells results/calls.csv calls "function=$name")" "$name $calls"
        assert_equal "$name $(cells results/calls.csv bytes "function=$name")" "$name $bytes"
    done <<'TABLE'
MPI_Send 12000 0
MPI_Sendrecv_replace 6 24
MPI_Allgather 2 32
MPI_Ialltoallv 2 32
MPI_Wait 2 0
MPI_Put 2 8
MPI_File_write_at_all 2 6
MPI_Bcast 2 0
TABLE
    assert_equal "$(column_of results/calls.csv bytes function=MPI_Gather)" '0 8'
}

@test "Fortran is seen through mpif.h, use mpi and use mpi_f08" {
    needs gfortran
    for binding in 77 90 2008; do
        mpifort -g -DBINDING=$binding "$SOURCES/uneven.F90" -o f$binding
    done
    write_script
    profile './script {name} ./{name}' param.name=f77,f90,f2008 parallel=mpi ranks=2
    assert_equal "$(sort -u own-*)" 'sum 3'
    [[ -e 'named by Fortran' ]]
    assert_equal "$(column_of results/calls.csv bytes function=MPI_Allreduce \
        "site=uneven.F90:$(line_of uneven.F90 MPI_Allreduce)")" '80 80 80'
    assert_equal "$(column_of results/calls.csv calls function=MPI_Barrier)" '2 2 2'
    assert_equal "$(column_of results/summary.csv busiest_rank)" '0 0 0'
}

@test "a C++ call without debugging information is named by its function" {
    needs g++
    echo '#include <mpi.h>
        struct Solver { void meet(int) { MPI_Barrier(MPI_COMM_WORLD); } };
        int main() { MPI_Init(0, 0); Solver().meet(1); return MPI_Finalize(); }' >solver.cc
    mkdir 'a=b c' && mpicxx -DOMPI_SKIP_MPICXX solver.cc -o 'a=b c/solver'
    profile "'./a=b c/solver'" parallel=mpi ranks=1
    assert_contains "$(cells results/calls.csv site function=MPI_Barrier)" 'Solver::meet+0x'
}

@test "where the profiler cannot see, the point says so and has no efficiency" {
    # It lasts long enough not to pass for a script that starts the real program.
    echo '#include <stdlib.h>
        #include <unistd.h>
        int main(void) { return getenv("SHOAL_PROFILE") ? sleep(1) : 0; }' >plain.c
    echo 'int main(void) { return 0; }' >static.c
    echo '#include <unistd.h>
        int main(void) { _Pragma("omp parallel") usleep(1); _exit(0); }' >early.c
    echo '#include <omp.h>
        int main(void) { omp_set_max_active_levels(2);
            _Pragma("omp parallel") _Pragma("omp parallel") omp_get_level(); }' >nested.c
    echo 'int MPI_Init(void) { return 0; } int PMPI_Initialized(void) { return 0; }' >stub.c
    echo 'int MPI_Init(void); int main(void) { return MPI_Init(); }' >foreign.c
    gcc -static static.c -o static && gcc plain.c -o plain
    gcc -fopenmp early.c -o early && gcc -fopenmp nested.c -o nested
    gcc -shared -fPIC stub.c -o stub.so && gcc foreign.c "$PWD/stub.so" -o foreign
    profile './{name}' param.name=static,plain,early,nested,foreign parallel=openmp threads=2
    assert_finding 'name=static ... linked statically'
    assert_equal "$(figure parallel_efficiency 2>/dev/null | xargs)" ''
    while read -r name cause; do
        assert_equal "$(figure status "param.name=$name")" ok
        assert_contains "$(figure profile_note "param.name=$name")" "$cause"
    done <<'TABLE'
static linked statically
plain saw no OpenMP region
early ended early
nested nests parallel regions
foreign neither Open MPI
TABLE
}

@test "a driver's profile is that of one timed repetition" {
    run -0 shoal run workload=ocean variant=serial,mpi cores=2 size=64 steps=5 repeat=3 rounds=1 \
        profile=yes oversubscribe=yes -o results
    assert_equal "$(figure parallel_efficiency variant=serial)" 1
    assert_equal "$(cells results/calls.csv calls function=MPI_Allreduce | sort -u)" 2
    assert_equal "$(cells results/calls.csv site function=MPI_Allgather)" ''
    assert_near "$(figure computation_scaling variant=mpi)" \
        "$(awk "BEGIN { print $(figure useful_core_seconds variant=serial) / $(figure useful_core_seconds variant=mpi) }")" 1e-5
}

# compile_spin [FLAG...]: ./spin takes a quarter of a CPU second, and notes what share of a core it got.
compile_spin() {
    cat >spin.c <<'C'
#include <stdio.h>
#include <time.h>
int main(void) {
    struct timespec a, b;
    clock_gettime(CLOCK_MONOTONIC, &a);
#pragma omp parallel
    while (clock() < CLOCKS_PER_SEC / 4) {}
    clock_gettime(CLOCK_MONOTONIC, &b);
    fprintf(fopen("share", "w"), "%f", 0.25 / (b.tv_sec - a.tv_sec + (b.tv_nsec - a.tv_nsec) / 1e9));
}
C
    gcc "$@" spin.c -o spin
}

@test "a program that leaves its threads idle gets a finding, without a profile" {
    compile_spin
    # Where it may, nice keeps other tests from taking the one core away.
    run -0 nice -n -15 shoal run workload=command command=./spin parallel=openmp threads=8 rounds=1 \
        oversubscribe=yes -o results
    holds "$(figure cpu_seconds) >= 0.249 && $(figure cpu_seconds) < 0.3"
    holds "$(<share) > 0.3" || skip_or_fail 'other work left it too little of a core'
    assert_finding '8 threads ... one core'
}

@test "threads that the profile shows at work get no such finding, even on one core" {
    compile_spin -fopenmp
    run -0 nice -n -15 taskset -c "$(cut -d ' ' -f 39 /proc/self/stat)" \
        shoal run workload=command command=./spin parallel=openmp threads=2 rounds=1 profile=yes \
        oversubscribe=yes -o results
    holds "$(figure openmp_efficiency) > 0.6"
    run ! assert_finding '2 threads ... one core'
}

# One of four threads sleeps, which is its work. Delays can only lengthen the others' wait.
@test "a kernel's threads that spin count as waiting, also from a prefix with a space" {
    mkdir 'my prefix' && cp -r "$BIN" "$BIN/../lib" 'my prefix'
    PATH="$PWD/my prefix/bin:$PATH"
    run -0 shoal run "workload=$BIN/../tests/programs/null" variant=openmp cores=4 sleep=0.2 poll=yes \
        warmup=0 repeat=1 rounds=1 profile=yes oversubscribe=yes -o results
    holds "$(figure useful_core_seconds) >= 0.199 && $(figure openmp_balance) < 0.27"
}

@test "ordered loops and dependences are waits, and the worst region is named" {
    needs clang
    cat >waits.c <<'C'
#include <stddef.h>
#include <unistd.h>
int main(int argc, char **argv) {
    int x = 0;
    if (*argv[1] == 'o') {
#pragma omp parallel for ordered schedule(static, 1)
        for (size_t i = 0; i < (size_t)argc; i++)
            if (i == 0) {
#pragma omp ordered
                usleep(200000);
            }
        return 0;
    }
#pragma omp parallel num_threads(2)
#pragma omp single
    {
        volatile int has_begun = 0;
#pragma omp task depend(out : x) shared(has_begun)
        has_begun = 1, usleep(200000);
        while (!has_begun)
            usleep(100);
        if (*argv[1] == 't') {
#pragma omp taskwait depend(in : x)
        } else {
#pragma omp task depend(in : x) if (0)
            x++;
        }
    }
}
C
    gcc -g -fopenmp waits.c -o gcc && clang -g -fopenmp waits.c -o clang
    PROFILES=1 profile './{cc} {wait}' param.cc=gcc,clang param.wait=ordered,taskwait,undeferred \
        parallel=openmp threads=2
    assert_equal "$(figure openmp_balance | awk '$1 < 0.7' | wc -l)" 6
    assert_equal "$(column_of results/calls.csv site 'function=omp parallel' | xargs -n 1 | sort | uniq -c | xargs)" \
        '4 waits.c:14 2 waits.c:6'
    assert_finding 'The worst region is at waits.c:'
}

@test "MPICH is timed with no rebuild, large counts too, and mpi4py finds only what its MPI has" {
    needs "$MPICH/bin/mpicc"
    cat >large.c <<'C'
#include <mpi.h>
#include <unistd.h>
int main(void) {
    int rank, sums[2] = {0};
    MPI_Init(0, 0);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    usleep(rank ? 0 : 200000);
    MPI_Allgatherv_c(MPI_IN_PLACE, 0, MPI_INT, sums, (MPI_Count[]){1, 1}, (MPI_Aint[]){0, 1}, MPI_INT, MPI_COMM_WORLD);
    MPI_Send_c(sums, 2, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
    return MPI_Finalize();
}
C
    MPICH_CC=cc "$MPICH/bin/mpicc" -g large.c "-Wl,-rpath,$MPICH/lib" -o large
    PROFILES=1 profile ./large parallel=mpi ranks=2
    holds "$(figure load_balance) < 0.7"
    assert_equal "$(cells results/calls.csv bytes function=MPI_Allgatherv site=large.c:8)" 16
    assert_equal "$(cells results/calls.csv bytes function=MPI_Send)" 0

    echo '#include <dlfcn.h>
        #include <mpi.h>
        int main(void) { MPI_Init(0, 0); MPI_Finalize();
            return !dlsym(RTLD_DEFAULT, "MPI_Send_c") != !dlsym(RTLD_DEFAULT, "PMPI_Send_c"); }' >asks.c
    mpicc -D_GNU_SOURCE asks.c -ldl -o asks && rm -r results
    PROFILES=1 profile ./asks parallel=mpi ranks=1
    assert_equal "$(figure load_balance)" 1
}

@test "a thread that listens is no loss, stubs are no MPI, and workers beside OpenMP get a note" {
    cat >threads.c <<'C'
#include <mpi.h>
#include <pthread.h>
#include <time.h>
#include <unistd.h>
static void *listen_or_work(void *works) {
    if (!works)
        MPI_Recv(NULL, 0, MPI_INT, 0, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    for (const clock_t end = clock() + CLOCKS_PER_SEC / 5; works && clock() < end;) {}
    return NULL;
}
int main(int argc, char **argv) {
    pthread_t other;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &argc);
#pragma omp parallel
    usleep(1000);
    pthread_create(&other, NULL, listen_or_work, *argv[1] == 'w' ? argv : NULL);
    usleep(200000);
    if (*argv[1] != 'w')
        MPI_Send(NULL, 0, MPI_INT, 0, 7, MPI_COMM_WORLD);
    pthread_join(other, NULL);
    return MPI_Finalize();
}
C
    mpicc -fopenmp threads.c -o threads
    PROFILES=1 profile './threads {does}' param.does=listens,works parallel=hybrid ranks=1 threads=2
    holds "$(figure communication_efficiency param.does=listens) > 0.7"
    holds "$(figure parallel_efficiency param.does=listens) > 0.35"
    assert_equal "$(figure parallel_efficiency param.does=works)" ''
    assert_contains "$(figure profile_note param.does=works)" "not OpenMP's"

    echo 'void mpi_init_(int *error) { *error = 0; }' >stub.c
    echo 'void mpi_init_(int *); int main(int n) { mpi_init_(&n); _Pragma("omp parallel") n++; }' >sequential.c
    gcc -shared -fPIC stub.c -o stub.so && gcc -w -fopenmp sequential.c "$PWD/stub.so" -o sequential
    rm -r results
    PROFILES=1 profile ./sequential parallel=openmp threads=2
    holds "$(figure openmp_balance) > 0"
}

@test "MPI_Pcontrol sets the span, and without it a long set-up explains nothing" {
    cat >solver.c <<'C'
#include <mpi.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>
void read_mesh(void) {
    while (clock() < CLOCKS_PER_SEC / 2)
        for (volatile int i = 0; i < 100000; i++) {}
}
int main(int argc, char **argv) {
    int rank;
    MPI_Init(0, 0);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const int marks = *argv[1] == 'a' || (*argv[1] == 's' && rank);
    if (!rank)
        read_mesh();
    MPI_Barrier(MPI_COMM_WORLD);
    if (marks)
        MPI_Pcontrol(1);
    usleep(50000);
    if (marks)
        MPI_Pcontrol(0);
    MPI_Barrier(MPI_COMM_WORLD);
    printf("took 0.05\n");
    return MPI_Finalize();
}
C
    mpicc solver.c -o solver
    PROFILES=1 profile './solver {ranks_mark}' param.ranks_mark=all,some parallel=mpi ranks=2
    assert_equal "$(figure communication_efficiency param.ranks_mark=all)" 1
    assert_equal "$(column_of results/calls.csv function param.ranks_mark=all)" ''
    assert_equal "$(column_of results/functions.csv file param.ranks_mark=all function=read_mesh)" ''
    assert_contains "$(figure profile_note param.ranks_mark=some)" 'only some ranks call MPI_Pcontrol'

    rm -r results
    PROFILES=1 profile './solver none' parallel=mpi ranks=2 'extract.seconds=took (\S+)'
    assert_finding 'the profile covers ... own time is 50.0 ms ... MPI_Pcontrol(1)'
    run ! assert_finding 'is lost to'
}
