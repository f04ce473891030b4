#!/usr/bin/env bats
# The harness, through a driver whose kernel does nothing. The two CPUs may be one core's: smt=yes.
# shellcheck disable=SC2153 # the support files set the capitals

load ../support/common
load ../support/harness

@test "a launch prints a labelled row for each timed repetition" {
    run -0 --separate-stderr "$NULL" repeat=3 warmup=2 round=5 experiment=trial label=gcc
    assert_equal "$(cells - rep experiment=trial label=gcc round=5 status=ok work=7 \
        checksum=0x0000000000000abc nodes=1 cores=1 runs=5 <<<"$output" | xargs)" '1 2 3'
    assert_equal "$(first placement)" "$HOSTNAME: $FIRST"
}

@test "the harness adds under 20 microseconds to the best of 1,000 empty repetitions" {
    run -0 "$NULL" repeat=1000
    holds "$(cells - seconds <<<"$output" | sort -g | head -n 1) < 20e-6"
    holds "$(first timer_resolution) > 0"
}

@test "repeat=auto stops after a tenth of a second, or at 1,000" {
    run -0 "$NULL" sleep=30ms inspect=no
    holds "${#lines[@]} >= 2 && ${#lines[@]} <= 5"
    refute_output compute_seconds
    run -0 "$NULL"
    holds "${#lines[@]} > 5 && ${#lines[@]} <= 1001"
}

@test "inspect=phases gives phases alone, in six rounds, where a repetition is short" {
    run -0 "$NULL" inspect=phases round=6 repeat=1 fault=inspect
    assert_output compute_seconds
    run -0 "$NULL" inspect=phases round=7 repeat=1
    refute_output compute_seconds
    run -0 "$NULL" inspect=phases round=2 repeat=1 warmup=0 sleep=0.51
    refute_output compute_seconds
}

@test "the time is the slowest rank's, and phases are means over the workers" {
    run -0 --separate-stderr ranks 2 "$NULL" variant=hybrid sleep=0.2 warmup=0 oversubscribe=yes
    assert_equal "$(first ranks) $(first threads) $(first cores) $(first oversubscribed)" '2 2 4 yes'
    holds "$(first seconds) >= 0.2"
    holds "$(first compute_seconds) >= 0.05 && $(first halo_seconds) == 0"
    holds "$(first imbalance) > 1 && $(first imbalance) <= 3"
}

@test "OpenMP threads and pthreads run where the row says" {
    for variant in openmp pthreads; do
        run -0 "$NULL" variant=$variant cores=max smt=yes repeat=2
        assert_equal "$(first placement) $(first last_cpu)" "$HOSTNAME: $BOTH $SECOND"
    done
    run -0 "$NULL" variant=openmp threads=2 smt=yes repeat=1 bind=none
    assert_equal "$(first placement)" "$HOSTNAME: {$BOTH}*2"
}

@test "OpenMP's variables neither shrink the CPU set nor change the threads" {
    OMP_PROC_BIND=true OMP_NUM_THREADS=1 OMP_DYNAMIC=true \
        run -0 "$NULL" variant=openmp cores=max smt=yes repeat=1
    assert_equal "$(first placement) $(first last_cpu)" "$HOSTNAME: $BOTH $SECOND"
    OMP_THREAD_LIMIT=1 run -1 --separate-stderr "$NULL" variant=openmp threads=2 smt=yes
    assert_said_once 'OpenMP gave 1 of the 2 threads'
    run -2 --separate-stderr "$NULL" variant=openmp threads=1e6 oversubscribe=yes
    assert_said_once 'at most 8192 threads'
}

@test "workers stay inside the CPU set, and may share it only if told to" {
    for bind in compact none; do
        run -1 --separate-stderr taskset -c "$SECOND" "$NULL" variant=openmp threads=2 bind=$bind
        assert_said_once "rank 0 thread 0 and rank 0 thread 1"
        assert_stderr "was given CPUs $SECOND"
    done
    run -0 taskset -c "$SECOND" "$NULL" variant=pthreads threads=2 oversubscribe=yes repeat=1
    assert_equal "$(first placement) $(first oversubscribed)" "$HOSTNAME: $SECOND*2 yes"
}

@test "a kernel that moves or adds a thread is found out" {
    run -1 --separate-stderr "$NULL" variant=openmp threads=2 smt=yes fault=move repeat=1
    assert_said_once 'workers share a core'
    run -1 --separate-stderr "$NULL" fault=overstaff
    assert_said_once 'more threads than the 1 asked for'
}

@test "ranks divide a set that they share, and keep one that is their own" {
    run -0 --separate-stderr ranks 2 "$NULL" variant=mpi smt=yes repeat=1
    assert_equal "$(first placement)" "$HOSTNAME: $BOTH"
    run -0 --separate-stderr ranks 1 taskset -c "$SECOND" "$NULL" variant=mpi smt=yes repeat=1 : \
        -n 1 taskset -c "$FIRST" "$NULL" variant=mpi smt=yes repeat=1
    assert_equal "$(first placement)" "$HOSTNAME: $SECOND,$FIRST"
}

@test "a pretend machine is labelled as such" {
    HWLOC_SYNTHETIC='pack:2 core:4 pu:2' run -0 "$NULL" variant=pthreads threads=4 bind=spread repeat=1
    assert_equal "$(first placement)" "$HOSTNAME: 0-12:4 (simulated)"
}

@test "only variants with ranks start MPI" {
    run -0 "$NULL" variant=openmp repeat=1
    assert_equal "$(first has_mpi)" 0
    run -0 --separate-stderr "$NULL" variant=mpi repeat=1
    assert_equal "$(first has_mpi)" 1
}

@test "bad input under MPI is said once" {
    run -2 --separate-stderr ranks 3 "$NULL" variant=mpj
    assert_said_once 'did you mean "mpi"?'
    run -2 --separate-stderr ranks 3 "$NULL" variant=mpi --size=3
    assert_said_once 'unknown flag "--size=3"'
    run -2 --separate-stderr ranks 4 "$NULL" variant=openmp
    assert_said_once 'variant openmp uses no ranks'
}

@test "a file that only some ranks can read hangs none" {
    printf '[a]\nvariant = mpi\n' >there.ini
    run -2 --separate-stderr ranks 1 "$NULL" there.ini : -n 1 "$NULL" absent.ini
    assert_said_once "rank 1 on $HOSTNAME: "
    assert_stderr absent.ini
}

@test "a problem larger than memory is refused before it is made" {
    run -2 --separate-stderr "$NULL" size=1e18 fault=create
    assert_said_once 'of memory on'
    run -2 --separate-stderr ranks 2 "$NULL" variant=mpi size=1e18 fault=create
    assert_said_once 'of memory on'
}

@test "a fault on one rank ends all, with one message" {
    for step in create reset finish inspect; do
        run -1 --separate-stderr ranks 2 "$NULL" variant=mpi smt=yes repeat=1 fault=$step
        assert_said_once "rank 1 on $HOSTNAME: planted fault in $step"
    done
    run -1 --separate-stderr "$NULL" fault=checksum
    assert_said_once 'repetitions of one problem disagree'
}

@test "copies of a one-rank run never pass as ranks" {
    run -1 --separate-stderr "$NULL" variant=mpi cores=4
    assert_said_once 'the point has 4 ranks, but MPI has 1'
    run -1 --separate-stderr "$NULL" variant=mpi nodes=2
    assert_said_once 'nodes=2 was asked for'

    # A launcher that this MPI does not understand: MPICH's for Open MPI, and the other way round.
    local foreign=(PMI_SIZE=4 PMI_RANK)
    [[ $(mpirun --version) != *HYDRA* ]] ||
        foreign=(OMPI_COMM_WORLD_{SIZE=4,LOCAL_SIZE=4,LOCAL_RANK=0,RANK})
    local rank=${foreign[-1]}
    unset 'foreign[-1]'
    run -1 --separate-stderr env "${foreign[@]}" "$rank=0" "$NULL" variant=mpi
    assert_said_once 'started 4 processes, but MPI sees 1'
    run env "${foreign[@]}" "$rank=1" "$NULL" variant=mpi
    assert_equal "$output" ''
}

@test "a count that the variant cannot use is not dropped in silence" {
    run -0 --separate-stderr "$NULL" variant=serial threads=4 repeat=1
    assert_stderr 'variant serial has no use for threads=4'
    assert_equal "$(first threads)" 1
}

@test "output that cannot be written is a failure" {
    to_full_disk() { "$NULL" "$1" >/dev/full; }
    for argument in repeat=1 repeat=1000 --describe --help; do
        run -1 --separate-stderr to_full_disk $argument
        assert_said_once 'cannot write to standard output: No space left'
    done
}

@test "--resolve answers each point with a line" {
    local point=variant=mpi,sleep=0,cores=4,ranks=4,threads=1
    printf '%s\n' "size=5,fault=supported,scaling=weak,$point" "size=5,fault=resolve,$point" \
        "size=0,fault=none,$point" nonsense >points
    run -0 "$NULL" --resolve <points
    assert_equal "${lines[0]}" \
        ok,20,variant=mpi,cores=4,ranks=4,threads=1,scaling=weak,size=20,fault=supported,sleep=0
    assert_equal "${lines[1]}" 'refused,planted fault in resolve'
    assert_equal "${lines[2]%%,*} ${lines[3]%%,*} ${#lines[@]}" 'refused refused 4'
    run -0 "$NULL" --resolve --here <points
    assert_equal "${lines[0]}" 'refused,planted fault in supported'
}

@test "--help shows the workload's keys and the common ones" {
    run -0 "$NULL" size=3 --help
    assert_output 'memory to claim'
    assert_output oversubscribe
}
