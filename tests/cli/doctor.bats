#!/usr/bin/env bats
# shoal doctor on this machine, as it is and with things taken away. tests/slurm has it on a cluster.
# shellcheck disable=SC2016,SC2153 # texts are meant literally, and the support files set the capitals

load ../support/common
load ../support/harness
draw_charts

# Runs it with only these programs at hand, and joins each finding's lines.
doctor_with() {
    local program status=0
    mkdir -p bin
    for program in $1 true; do ln -sf "$(type -P "$program")" bin; done
    shift
    env PATH="$PWD/bin" TMPDIR="$PWD" "$BIN/shoal" doctor "$@" >said || status=$?
    tr -s ' \n' ' ' <said
    return "$status"
}

@test "with nothing at hand, each check says what to do" {
    run -1 doctor_with ''
    assert_output 'MPI FAILED'
    assert_output 'no mpirun is on the PATH) to do: Load the module'
    assert_output 'SLURM warning sbatch is not on the PATH to do:'
    assert_output 'counters warning'
    assert_output 'ceiling warning cannot start likwid-bench'
    assert_output 'gnuplot warning cannot start gnuplot'
    assert_output "two threads ran on $HOSTNAME: $BOTH"
    assert_equal "$(find . -name '.shoal-doctor*')" ''
}

@test "what Shoal can do without does not fail it" {
    needs gnuplot likwid-bench
    taskset -pc "$(taskset -pc "$PPID" | sed 's/.*: //')" "$BASHPID"
    : >slurm.conf
    SLURM_CONF=$PWD/slurm.conf run -0 shoal doctor
    output=$(tr -s ' \n' ' ' <<<"$output")
    assert_output 'MPI ok `mpirun` starts two ranks of'
    assert_output 'binding ok two ranks ran on'
    assert_output 'SLURM warning'
    assert_output 'ceiling ok'
    assert_output 'draws SVG, PDF and PNG'
}

@test "a launcher that starts copies is found out" {
    printf '#!/bin/sh\nPATH="%s"\n[ "$1" = -n ] && shift 2 && { "$@"; "$@"; }\n' "$PATH" >copies
    chmod +x copies
    run -1 doctor_with '' launcher=./copies
    assert_output 'MPI FAILED'
    assert_output 'separate runs of one rank each'
}

@test "a pretend machine and a single core are no healthy binding" {
    HWLOC_SYNTHETIC='core:4 pu:1' run -1 doctor_with ''
    assert_output 'binding FAILED'
    assert_output 'nothing is really bound'
    taskset -pc "$FIRST" "$BASHPID"
    run -1 doctor_with ''
    assert_output 'only one is at hand'
}

@test "stand-in: counters that can be read, and a group that cannot" {
    PATH=$ROOT/tests/support/likwid:$PATH
    local tools='likwid-perfctr cat sed taskset dirname realpath'
    run doctor_with "$tools" counters=MEM_DP
    [[ $output != *'built without LIKWID'* ]] || skip_or_fail 'Shoal was built without LIKWID'
    assert_output 'counters ok LIKWID reads the group MEM_DP'
    run doctor_with "$tools" counters=NOPE
    assert_output 'counters warning likwid-perfctr: Cannot read group file NOPE.txt'
}

@test "an unknown key is bad input" {
    run -2 shoal doctor luncher=srun
    assert_output 'did you mean "launcher"?'
    run -0 shoal doctor --help
    assert_output partition
}

@test "its findings fit 80 columns" {
    run -1 doctor_with ''
    assert_equal "$(awk 'length > 80' said)" ''
}
