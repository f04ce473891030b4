# The functions of `profile = yes`. The programs count their own CPU time, so their shares hold on a
# busy machine too.

load ../support/sweep
load ../support/common
load ../support/profile

setup_file() {
    gcc -g -O2 -fopenmp "$SOURCES/shares.c" -o "$BATS_FILE_TMPDIR/shares"
}

setup() {
    enter_scratch
    (($(id -u) == 0 || $(</proc/sys/kernel/perf_event_paranoid) <= 2)) ||
        skip_or_fail 'the kernel forbids sampling'
    cp "$BATS_FILE_TMPDIR/shares" .
    export PROFILES=1
}

# of COLUMN FUNCTION [key=value...]
of() {
    cells results/functions.csv "$1" "function=$2" "${@:3}"
}

@test "the function that grows is named, with its file, in a table and in a chart" {
    draw_charts
    run -0 shoal run workload=command 'command=./shares openmp {threads} 50 200 150' parallel=openmp \
        threads=1,2 rounds=1 profile=1 oversubscribe=yes -o results
    assert_near "$(of share read_mesh threads=1)" 0.125 0.05
    assert_near "$(of share solve threads=1)" 0.5 0.05
    assert_near "$(of core_seconds assemble_in_region threads=2)" 0.3 0.06
    assert_near "$(of lost_core_seconds assemble_in_region threads=2)" 0.15 0.06
    assert_equal "$(of file assemble_in_region threads=2)" shares.c
    assert_equal "$(cells results/metrics.csv function metric=serial_function_seconds)" read_mesh
    assert_equal "$(cells results/calls.csv site threads=2)" "shares.c:$(line_of shares.c 'omp parallel')"
    assert_contains "$(<results/charts/command-functions.svg)" assemble_in_region
}

@test "static programs, POSIX threads, pools and clang's regions are sampled" {
    needs clang
    gcc -O2 -fopenmp -static "$SOURCES/shares.c" -o static 2>/dev/null
    clang -g -O2 -fopenmp "$SOURCES/shares.c" -o clang && strip -g clang -o bare
    strip shares -o stripped
    profile './{name} {style} 2 40 80 40' param.name=static,shares,clang,bare,stripped \
        param.style=threads,pool,openmp,openmp,threads 'zip=param.name,param.style' parallel=openmp threads=2
    assert_near "$(of share assemble param.name=static)" 0.4 0.1
    assert_near "$(of share assemble param.name=shares)" 0.4 0.1
    assert_near "$(of share assemble_in_region param.name=clang)" 0.4 0.1
    assert_near "$(of share "OpenMP's regions" param.name=bare)" 0.4 0.1
    assert_equal "$(of file solve param.name=bare)" bare
    assert_near "$(of share stripped)" 1 0.1
    assert_contains "$(figure profile_note param.name=static)" 'linked statically'
}

@test "spinning in MPI and in OpenMP is waiting, also in the C library" {
    mpicc -g -O2 -fopenmp "$SOURCES/known.c" -o known
    OMP_WAIT_POLICY=active GOMP_SPINCOUNT=infinite profile './known {how}' \
        'param.how=mpi none 0 1 0 100 0,plain loop 100 1 0 0 0' words=how \
        parallel=mpi,openmp zip=param.how,parallel cores=2
    holds "$(of share '(waiting in MPI)') > 0.9"
    holds "$(of share '(waiting in OpenMP)') > 0.9"
}

@test "a function that only one worker runs is found on any rank and in any thread, whatever its name" {
    cat >lone.c <<'C'
#include <mpi.h>
#include <pthread.h>
#include <time.h>
#define SPIN(name) void *name(void *none) { struct timespec t[2]; clock_gettime(CLOCK_THREAD_CPUTIME_ID, t); \
    do { for (volatile int i = 0; i < 100000; i++) {} clock_gettime(CLOCK_THREAD_CPUTIME_ID, t + 1); } \
    while ((t[1].tv_sec - t[0].tv_sec) * 1e9 + t[1].tv_nsec - t[0].tv_nsec < 1e8); return none; }
SPIN(opal_opacity) SPIN(MPI_pack_halo)
void *both(void *none) { return opal_opacity(MPI_pack_halo(none)); }
int main(int argc, char **argv) {
    int rank = 0;
    pthread_t other;
    if (*argv[1] == 't')
        return pthread_create(&other, 0, both, 0) || MPI_pack_halo(0) || pthread_join(other, 0);
    MPI_Init(0, 0);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    rank ? both(0) : MPI_pack_halo(0);
    return MPI_Finalize();
}
C
    mpicc -g lone.c -o lone -pthread
    profile './lone {how}' param.how=mpi,threads parallel=mpi,threads zip=param.how,parallel cores=2
    assert_equal "$(cells results/metrics.csv function metric=serial_function_seconds | xargs)" \
        'opal_opacity opal_opacity'
    assert_equal "$(of file MPI_pack_halo | xargs)" 'lone.c lone.c'
}

@test "a script of several programs gets a note that the functions cover more than the efficiencies" {
    printf '%s\n' '#!/bin/sh' './shares openmp 2 1 20 1' 'sleep 0.4' >both
    chmod +x both
    profile ./both parallel=openmp threads=2
    assert_contains "$(figure profile_note)" 'those of shares alone'
}

@test "a driver's functions are those of one timed repetition" {
    run -0 shoal run workload=ocean variant=serial size=512 steps=100 repeat=20 rounds=1 profile=1 -o results
    holds "$(cells results/metrics.csv median metric=function_samples) > 10"
    assert_near "$(cells results/functions.csv core_seconds |
        awk -v span="$(figure profile_seconds)" '{ sum += $1 } END { print sum / span }')" 1 0.15
}

@test "the memory of a node adds up its processes, and counts what they share once" {
    cat >pool.c <<'C'
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
int main(void) {
    enum { SIZE = 40000000 };
    memset(malloc(SIZE), 1, SIZE);
    for (int i = 0; i < 3; i++)
        if (fork() == 0)
            _exit(!memset(malloc(SIZE), 1, SIZE) || sleep(1));
    while (wait(NULL) > 0) {}
}
C
    gcc -fno-builtin pool.c -o pool
    profile ./pool parallel=threads threads=3
    assert_near "$(figure peak_memory)" 8e7 1e7
    assert_near "$(figure node_memory)" 16e7 1e7
}

@test "where the kernel forbids sampling, the point names the setting and keeps the rest" {
    cat >forbid.c <<'C'
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>
int main(int argc, char **argv) {
    struct sock_filter rules[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
                                  BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_perf_event_open, 0, 1),
                                  BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | EACCES),
                                  BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)};
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, rules});
    return execvp(argv[1], argv + 1);
}
C
    gcc forbid.c -o forbid
    run -0 ./forbid shoal run workload=command 'command=./shares openmp 2 1 2 1' parallel=openmp threads=2 \
        rounds=1 profile=1 oversubscribe=yes -o results
    assert_contains "$(figure profile_note)" kernel.perf_event_paranoid
    holds "$(figure parallel_efficiency) > 0 && $(figure node_memory) > 0"
    [[ ! -e results/functions.csv ]]
}

@test "the sampler passes on input, exit codes and signals, and interrupts no system call" {
    local sampler=$BIN/../lib/shoal/sampler
    run -7 "$sampler" . sh -c 'cat; exit 7' <<<text
    assert_equal "$output" text
    run -143 "$sampler" . sh -c 'kill $$'
    echo '#include <poll.h>
        int main(void) { int faults = 0;
            for (int i = 0; i < 50; i++) { for (volatile int j = 0; j < 300000; j++) {} faults += poll(0, 0, 1); }
            return faults != 0; }' >polls.c
    gcc polls.c -o polls
    run -0 "$sampler" . ./polls
    # shellcheck disable=SC2016 # the dollars are for that shell
    run -0 setsid -w "$sampler" . bash -c 'trap "echo got" USR1 ALRM; kill -USR1 0; kill -ALRM 0; sleep 0.2'
    assert_equal "$(xargs <<<"$output")" 'got got'
    run -7 "$sampler" missing sh -c 'exit 7'
}
