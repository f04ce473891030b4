#!/usr/bin/env bats
# shoal-place and shoal-probe, through which sweeps start and check a user's own program.
# shellcheck disable=SC2016,SC2153 # the programs expand their own variables; support sets the capitals

load ../support/common
load ../support/harness

SHOW='echo "$(taskset -pc $$ | sed "s/.*: //") $OMP_NUM_THREADS $OMP_PLACES $OMP_PROC_BIND"'

@test "the program gets its CPUs and OpenMP's variables" {
    run -0 shoal-place threads=2 smt=yes record=a -- sh -c "$SHOW"
    assert_equal "$output" "$FIRST,$SECOND 2 {$FIRST,$SECOND},{$SECOND} close"
    run -0 shoal-place --collect threads=2 nodes=1 record=a
    assert_contains "$output" "placement=$HOSTNAME: $BOTH"
    assert_output oversubscribed=no
    run -0 shoal-place bind=none record=b -- sh -c "$SHOW"
    assert_equal "$output" "$FIRST,$SECOND 1  "
}

# Writes a program whose OpenMP threads print their numbers of CPUs and the first of them. With
# -DOTHERS a POSIX thread and a child process then do so too.
write_workers() {
    cat >workers.c <<'C'
#define _GNU_SOURCE
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
static void *show(void *name) {
    cpu_set_t set;
    int first = 0;
    sched_getaffinity(0, sizeof set, &set);
    while (!CPU_ISSET(first, &set)) first++;
    printf("%s:%d@%d\n", (char *)name, CPU_COUNT(&set), first);
    return fflush(stdout), name;
}
int main(void) {
#pragma omp parallel for ordered
    for (int i = 0; i < 2; i++)
#pragma omp ordered
        show("openmp");
#ifdef OTHERS
    pthread_t thread;
    pthread_create(&thread, NULL, show, "posix");
    pthread_join(thread, NULL);
    return system("env -u OMP_NUM_THREADS nproc");
#endif
}
C
}

# workers [KEY=VALUE...] -- COMMAND...
workers() {
    rm -rf notes
    shoal-place threads=2 smt=yes record=notes "$@" | xargs
}

assert_workers_are_placed() {
    write_workers
    "$1" -O1 -fopenmp workers.c -o pure
    "$1" -O1 -fopenmp -pthread -DOTHERS workers.c -o mixed
    local pinned="openmp:1@$FIRST openmp:1@$SECOND" roomy="openmp:2@$FIRST openmp:1@$SECOND"
    assert_equal "$(workers -- ./pure)" "$pinned"
    assert_equal "$(workers -- /usr/bin/env A=b ./pure)" "$pinned"
    assert_equal "$(workers -- sh -c './pure; true')" "$roomy"
    assert_equal "$(workers -- ./mixed)" "$roomy posix:2@$FIRST 2"
    assert_equal "$(OMP_PROC_BIND=close OMP_PLACES=threads workers bind=none -- ./pure)" "$pinned"
    assert_equal "$(OMP_PROC_BIND=true GOMP_CPU_AFFINITY=$FIRST workers pool=yes -- ./mixed)" \
        "openmp:2@$FIRST openmp:2@$FIRST posix:2@$FIRST 2"
}

@test "libgomp's threads get a core each, and a program's other workers get all" {
    assert_workers_are_placed cc
}

@test "and so do those of LLVM's libomp" {
    needs clang
    assert_workers_are_placed clang
}

@test "an OpenMP program's library may start threads too" {
    write_workers
    cc -shared -fPIC -fopenmp -pthread -DOTHERS -Dmain=work workers.c -o libwork.so
    printf 'int work(void);\nint main(void) {\n#pragma omp parallel\n;\nreturn work(); }' |
        cc -fopenmp -xc - -xnone ./libwork.so -o program
    assert_contains "$(workers -- ./program)" "posix:2@$FIRST"
}

@test "parallel = threads confines a program to its cores, and binds none of its threads" {
    run -0 shoal run workload=command parallel=threads cores=1,2 smt=yes rounds=1 --no-report -o out \
        'command=sh -c "echo $(env -u OMP_NUM_THREADS nproc)/{threads}/$OMP_PLACES$OMP_PROC_BIND"' \
        'extract.usable=^(\d)/\1/$'
    assert_equal "$(cells out/timings.csv parallel,threads,usable | xargs)" 'threads:1:1 threads:2:2'
}

# A STAND-IN for HPE's launcher: only its variables.
@test "ranks that PALS starts find each other" {
    local rank
    for rank in 0 1; do
        PALS_RANKID=$rank PALS_LOCAL_RANKID=$rank PALS_LOCAL_SIZE=2 \
            shoal-place ranks=2 smt=yes record=a -- true 3>&- &
    done
    wait
    run -0 shoal-place --collect ranks=2 smt=yes record=a
    assert_output "placement=$HOSTNAME: $BOTH"
    PALS_RANKID=0 PALS_LOCAL_RANKID=0 PALS_LOCAL_SIZE=1 PMI_SIZE=3 run -1 shoal-place ranks=2 record=b -- true
    assert_output "PALS's mpiexec started 3"
}

@test "arguments, input and the exit code are the program's own" {
    run -0 shoal-place 'record=a folder, "quoted"' -- printf '[%s]' 'a  b' '$(date)' -- '' --help
    assert_equal "$output" '[a  b][$(date)][--][][--help]'
    run -0 shoal-place --collect 'record=a folder, "quoted"'
    run -7 shoal-place record=b -- sh -c 'read -r code; exit "$code"' <<<7
    run -1 shoal-place record=c -- ./absent
    assert_equal "$output" 'shoal-place: cannot run ./absent: No such file or directory'
}

@test "the program alone is timed, with the CPU time and memory of what it starts" {
    shoal-place record=small -- sleep 0.2
    run -0 ranks 2 shoal-place ranks=2 smt=yes record=large -- \
        sh -c 'dd if=/dev/zero of=/dev/null bs=64M count=8; true'
    sums_hold() { shoal-place --collect "${@:2}" | tr ',=' '\n ' | awk "{ v[\$1] = \$2 } END { exit !($1) }"; }
    sums_hold 'v["program_seconds"] >= 0.2 && v["cpu_seconds"] < 0.1' record=small
    sums_hold 'v["peak_memory"] > 1e5 && v["peak_memory"] < 2^26' record=small
    sums_hold 'v["peak_memory"] >= 2^26 && v["peak_memory"] < 2^27' record=large ranks=2
    sum=$(grep -oh 'cpu_seconds=[^,]*' large/*.node | awk -F= '{ sum += $2 } END { print sum }')
    sums_hold "$sum > 0.01 && (v[\"cpu_seconds\"] - $sum) ^ 2 < 1e-8" record=large ranks=2
}

@test "a signal reaches the program, and the program does not outlive shoal-place" {
    shoal-place record=a -- sh -c 'trap "exit 5" USR1; touch ready; while :; do sleep 0.05; done' 3>&- &
    wait_until 10 test -e ready
    kill -USR1 $!
    wait $! || code=$?
    assert_equal "$code" 5
    shoal-place record=b -- sh -c 'echo $$ >pid; exec sleep 60' 3>&- &
    wait_until 10 test -s pid
    kill -KILL $!
    wait_until 10 is_gone "$(<pid)"
}

@test "ranks divide a set that they share, and keep one that is their own" {
    run -0 ranks 2 shoal-place ranks=2 smt=yes record=a -- sh -c "$SHOW"
    assert_output "$FIRST 1 {$FIRST} close"
    assert_output "$SECOND 1 {$SECOND} close"
    run -0 ranks 1 taskset -c "$SECOND" shoal-place ranks=2 smt=yes record=b -- true : \
        -n 1 taskset -c "$FIRST" shoal-place ranks=2 smt=yes record=b -- true
    run -0 shoal-place --collect ranks=2 record=b
    assert_output "placement=$HOSTNAME: $SECOND,$FIRST"
}

@test "a hybrid program on a pretend machine of two sockets" {
    HWLOC_SYNTHETIC='pack:2 core:4 pu:2' \
        run -0 ranks 2 shoal-place ranks=2 threads=2 bind=spread record=a -- true
    run -0 shoal-place --collect ranks=2 threads=2 record=a
    assert_equal "${output%%,program_seconds=*}" "placement=$HOSTNAME: 0-12:4 (simulated),oversubscribed=no"
}

@test "a program whose workers would share a core is not started" {
    run -1 ranks 2 shoal-place ranks=2 threads=2 record=a -- touch started
    assert_output 'shoal-place: workers share a core'
    [[ ! -e started ]]
    run -0 ranks 2 shoal-place ranks=2 threads=2 oversubscribe=yes record=b -- true
    run -0 shoal-place --collect ranks=2 oversubscribe=yes record=b
    assert_output oversubscribed=yes
    run -1 shoal-place --collect ranks=2 record=b
    assert_output 'shoal-place: workers share a core'
}

@test "the launcher must have started as many ranks as asked for" {
    run -1 shoal-place ranks=2 record=a -- true
    assert_output 'no launcher that Shoal knows'
    run -1 ranks 2 shoal-place ranks=3 record=a -- true
    assert_output 'started 2'
    OMP_THREAD_LIMIT=1 run -1 shoal-place threads=2 record=a -- true
    assert_output OMP_THREAD_LIMIT=1
}

@test "--collect misses no rank, no node and no copy" {
    shoal-place record=a -- true
    run -1 shoal-place record=a -- true
    assert_output 'each launch needs a new folder'
    run -1 shoal-place --collect ranks=2 record=a
    assert_output 'rank 1 of 2 did not report'
    run -1 shoal-place --collect nodes=2 record=a
    assert_output 'nodes=2 was asked for, but the ranks are on 1'
    sed 's/host=/host=other/' a/*.node >other && mv other a/other.node
    run -1 shoal-place --collect ranks=2 record=a
    assert_output 'rank 0 reported twice'
    : >a/other.node
    run -1 shoal-place --collect record=a
    assert_output 'other.node is damaged'
}

@test "a rank that ends before the others have met it fails them at once" {
    PALS_RANKID=1 PALS_LOCAL_RANKID=1 PALS_LOCAL_SIZE=2 shoal-place ranks=2 oversubscribe=yes record=a -- \
        touch started 2>said 3>&- &
    mkdir a && touch "a/$(hostname).node"
    PALS_RANKID=0 PALS_LOCAL_RANKID=0 PALS_LOCAL_SIZE=2 run -1 shoal-place ranks=2 oversubscribe=yes record=a -- true
    wait $! || assert_equal $? 1
    assert_contains "$(<said)" 'another rank'
    [[ ! -e started ]]
}

@test "the sums of made-up nodes come to one line, by the tree and by the files" {
    run -0 "$BIN/../tests/programs/many-ranks" 1300 records
    assert_output ' n1..n13 (13 hosts): 0-99'
}

@test "a bad command line exits 2, and neither program passes for a workload" {
    run -2 shoal-place record=a
    run -2 shoal-place -- true
    run -2 shoal-place record=a bind=compcat -- true
    assert_output 'did you mean "compact"?'
    run -2 shoal-place --describe
    run -2 shoal-probe --describe
}

@test "shoal-probe says what MPI really has" {
    run -0 --separate-stderr ranks 3 shoal-probe ranks=3
    assert_equal "$output" 'shoal-probe ranks=3 hosts=1'
    run -1 --separate-stderr shoal-probe ranks=3
    assert_equal "$output" 'shoal-probe ranks=1 hosts=1'
}
