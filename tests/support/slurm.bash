# For a .bats file that needs SLURM, by `load ../support/slurm`: all of common.bash, and one cluster
# for the file, which is idle and whole before each test. cluster.sh and slurm.conf describe it.

# shellcheck source=common.bash
. "$(dirname "${BASH_SOURCE[0]}")/common.bash"

CLUSTER=$BATS_FILE_TMPDIR/cluster

# cluster kill-node NODE | revive-node NODE | freeze | thaw
cluster() {
    "$ROOT/tests/support/cluster.sh" "$1" "$CLUSTER" "${@:2}"
}

in_cluster() {
    cluster exec "$@"
}

# Starts a command in the background, in a process group of its own. $! is its PID and the group's.
start_in_cluster() {
    setsid env --default-signal=INT "$ROOT/tests/support/cluster.sh" exec "$CLUSTER" "$@" 3>&- &
}

queue_is_empty() {
    local jobs
    jobs=$(in_cluster squeue -h) && [[ -z $jobs ]]
}

# job_is ID STATE
job_is() {
    [[ $(in_cluster squeue -h -t all -j "$1" -o %T | sort -u) == "$2" ]]
}

# node_is NODE STATE, as in `sinfo -o %t`, where a star marks a node that does not answer.
node_is() {
    [[ $(in_cluster sinfo -h -N -n "$1" -o %t | sort -u) == "$2" ]]
}

# in_front PROGRAM <<'END' ... END: a stand-in on the PATH, for what the cluster cannot be made to
# say. Its lines may call `real`.
in_front() {
    mkdir -p bin
    rm -f "bin/$1"
    printf '#!/bin/sh\nreal() { %s "$@"; }\n%s\n' "$(hash -r && type -P "$1")" "$(cat)" >"bin/$1"
    chmod +x "bin/$1"
    [[ $PATH == "$PWD/bin:"* ]] || PATH=$PWD/bin:$PATH
}

# A file with a setup_file of its own calls this, with any settings for slurm.conf.
# shellcheck disable=SC2120
start_cluster() {
    CLUSTER_OWNER=$$ cluster start "$@" 2>"$CLUSTER.refusal" && return
    (($? == 77)) || fail "$(<"$CLUSTER.refusal")"
}

# In place of that: n2 and n3 each have two pretend GPUs, and form the partition `gpu`.
# shellcheck disable=SC2120
start_gpu_cluster() {
    local node='Sockets=1 CoresPerSocket=4 ThreadsPerCore=1 RealMemory=4000'
    start_cluster "$@" GresTypes=gpu "NodeName=n1 $node" "NodeName=n[2-3] $node Gres=gpu:a100:2" \
        'PartitionName=gpu Nodes=n[2-3] MaxTime=60'
}

# A file with a setup of its own calls this first.
enter_cluster() {
    [[ ! -s $CLUSTER.refusal ]] || skip_or_fail "$(<"$CLUSTER.refusal")" || return
    enter_scratch
}

# Cancels at each look, since a job that is ending may still submit another.
cancel_everything() {
    in_cluster scancel --user "$(id -un)" && queue_is_empty && node_is 'n[1-3]' idle
}

# A file with a teardown of its own calls this last.
reset_cluster() {
    [[ ! -s $CLUSTER.refusal ]] || return 0
    [[ -n ${BATS_TEST_COMPLETED-} ]] || sed -n '/JobId=/p' "$CLUSTER/controller.log" | tail
    local node
    cluster thaw
    for node in n1 n2 n3; do cluster revive-node "$node"; done
    wait_until 60 cancel_everything && check_reports
}

setup_file() {
    start_cluster
}

setup() {
    enter_cluster
}

teardown() {
    reset_cluster
}

teardown_file() {
    cluster stop
}
