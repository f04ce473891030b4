#!/usr/bin/env bats
# What users tell sbatch through [slurm] and the environment, and which of those wins.
# shellcheck disable=SC2016 # the dollars are for the stand-ins

load ../support/slurm

setup_file() {
    start_cluster SelectTypeParameters=CR_Core_Memory DefMemPerCPU=10
}

one_point=(workload=command command=true rounds=1 --no-report)

# The nodes and cores that max stands for.
max_with() {
    local table
    table=$(in_cluster shoal plan --slurm workload=ocean variant=mpi cores=max --csv "$@")
    echo "$(cells - nodes <<<"$table") $(cells - cores <<<"$table")"
}

# held FORMAT ARGUMENT...: what squeue says of the job that these arguments submit.
held() {
    in_cluster shoal submit "${one_point[@]}" "${@:2}" >&2
    in_cluster squeue -h -t pending -o "$1"
    in_cluster shoal cancel results/command
}

@test "options outranks the keys, and those the environment" {
    export SBATCH_ACCOUNT=shell
    assert_equal "$(held %a slurm.options=-H)" shell
    assert_equal "$(held %a slurm.options=-H slurm.account=key)" key
    assert_equal "$(held %a 'slurm.options=-HA flag' slurm.account=key)" flag
}

@test "a way of asking for memory replaces Shoal's, and bounds the plan" {
    assert_equal "$(held %m 'slurm.options=-H --mem-per-cpu=100')" 100M
    run -2 in_cluster shoal submit workload=ocean size=1e5 slurm.options=--mem-per-cpu=100
    assert_output 'the partition has 400 MiB'
    run -2 in_cluster shoal submit workload=ocean size=1e5 slurm.mem=2G 'slurm.options=--mem 1G'
    assert_output 'the partition has 1.00 GiB'
}

@test "the nodes and CPUs that options leaves are planned for, however it is spelled" {
    printf 'n1\nn3\n' >bad
    assert_equal "$(max_with slurm.options=--exclude=n2)" '2 8'
    assert_equal "$(max_with 'slurm.options=-x n[1-2]')" '1 4'
    assert_equal "$(max_with slurm.options=--exclud=./bad)" '1 4'
    assert_equal "$(max_with slurm.options=-wn2,n3)" '2 8'
    assert_equal "$(max_with slurm.options=-wn2 slurm.max_nodes=3)" '3 12'
    assert_equal "$(max_with 'slurm.options=--exclusive=user --ntasks-per-node=1 -c2')" '3 6'
    in_cluster scontrol create reservation ReservationName=ours Users="$(id -un)" Nodes=n1 \
        StartTime=now+1day Duration=5
    assert_equal "$(SBATCH_RESERVATION=ours max_with)" '1 4'
    run -2 in_cluster shoal submit "${one_point[@]}" slurm.options=--gres=gpu:1
    assert_output 'has no node that meets the options'
    run -2 in_cluster shoal submit "${one_point[@]}" slurm.options=--job-n=mine
    assert_output 'options cannot hold --job-name'
    run -0 in_cluster shoal submit "${one_point[@]}" slurm.options=-wn2,n3 --wait
}

@test "of several partitions, a job goes to one that allows its nodes and time" {
    assert_equal "$(held '%P %l' slurm.partition=short,main slurm.options=-H | tr , '\n' | tr ' ' '\n' | sort | xargs)" \
        '2:00 main short'
    assert_equal "$(held %P slurm.partition=short,main slurm.time=10m slurm.options=-H)" main
    run -0 in_cluster shoal submit "${one_point[@]}" slurm.partition=short,main parallel=mpi nodes=max \
        ranks_per_node=1 --wait
    assert_equal "$(cells results/command/timings.csv nodes status=ok)" 3
}

@test "stand-in: every command goes to the cluster that options names, also later" {
    local program
    for program in sbatch squeue scancel scontrol; do
        in_front $program <<'END'
[ "$SLURM_CLUSTERS" = far ] || { echo "$0 asked the wrong cluster" >&2; exit 1; }
unset SLURM_CLUSTERS
echo 'CLUSTER: far'
case $0 in *sbatch) grep -v '^#SBATCH --clusters=far$' "$2" | real --parsable ;; *) real "$@" ;; esac
END
    done
    run -0 in_cluster shoal submit "${one_point[@]}" 'slurm.options=--hold --clusters=far'
    run -3 in_cluster shoal status results/command
    assert_output JobHeld
    run -0 in_cluster shoal cancel results/command
    assert_output 'Cancelled 1 job'
    run -2 in_cluster shoal submit "${one_point[@]}" slurm.options=-Mfar,near
    assert_output 'they need one cluster'
    rm -r bin
    hash -r
}
