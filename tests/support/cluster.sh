#!/bin/bash
# A real SLURM of three nodes, n1 to n3, in private namespaces. They share the host's files.
#
#   cluster.sh start DIR [KEY=VALUE...]   the settings replace those in slurm.conf; logs go to DIR
#   cluster.sh exec DIR COMMAND...        runs it on the login node
#   cluster.sh kill-node DIR NODE         cuts its cable and ends all its processes
#   cluster.sh revive-node DIR NODE       if it is dead
#   cluster.sh freeze DIR | thaw DIR      the controller stops answering, or answers again
#   cluster.sh stop DIR
#
# `start` exits 77 where the machine cannot do this. All daemons and jobs descend from the first
# process of one PID namespace, so the kernel ends them with it. That process leaves by itself once
# DIR is gone, or the process CLUSTER_OWNER.
set -euo pipefail

PATH=$PATH:/usr/sbin:/sbin
SELF=$(realpath "$0")
NODES=(n1 n2 n3)
NEW_HOST=(--net --mount --uts --ipc --pid --fork)
AS_OWNER=()
JOIN_OWNER=()
if ((EUID != 0)); then
    AS_OWNER=(--map-current-user --keep-caps)
    JOIN_OWNER=(--user --preserve-credentials)
fi

cannot() {
    echo "$1" >&2
    exit 77
}

await() {
    local deadline=$((SECONDS + 40))
    until "$@"; do
        ((SECONDS < deadline)) || {
            echo "cluster.sh: gave up waiting for \"$*\"; the logs are in $DIR" >&2
            return 1
        }
        sleep 0.05
    done
}

# /proc is still the host's where this is called, so the number is valid outside the namespaces.
note_pid() {
    local pid _
    read -r pid _ </proc/self/stat
    echo "$pid" >"$DIR/$1.pid"
}

is_gone() {
    [[ ! -s $DIR/$1.pid ]] || ! grep -qs '^State:.[^Z]' "/proc/$(<"$DIR/$1.pid")/status"
}

end_host() {
    is_gone "$1" || kill -KILL "$(<"$DIR/$1.pid")"
    await is_gone "$1"
    rm -f "$DIR/$1.pid"
}

join_network() {
    ip link set lo up
    ip address add "10.9.0.$2/24" dev "$1"
    ip link set "$1" up
}

start_munge() {
    munged --force --key-file=/var/spool/munge.key --socket=/var/spool/munge/socket \
        --pid-file=/var/spool/munge/pid --seed-file=/var/spool/munge/seed --log-file="$DIR/munge-$1.log"
}

boot() {
    unshare "${NEW_HOST[@]}" "$SELF" be-node "$DIR" "$1" >>"$DIR/$1.log" 2>&1 &
}

be_node() {
    local node=$1 login
    login=/proc/$(<"$DIR/login.pid")/ns/net
    note_pid "$node"
    hostname "$node"
    ip link add eth0 address "02:00:00:00:00:0${node#n}" type veth peer name "$node" netns "$login"
    nsenter --net="$login" ip link set "$node" master switch up
    join_network eth0 "${node#n}"
    mount -t proc proc /proc
    mount -t tmpfs shm /dev/shm
    mkdir -p "/var/spool/$node"
    # A munged takes each credential once, and newer SLURMs send the same one to several nodes.
    mount -t tmpfs -o mode=755 munge /var/spool/munge
    start_munge "$node"
    slurmd -D -c -b &
    wait
}

# Only this process keeps the right to change the network, so it takes orders left as files.
be_login() {
    local node
    note_pid login
    hostname login
    mount --bind "$DIR/hosts" /etc/hosts
    mount -t tmpfs -o mode=755 spool /var/spool
    ip link add switch address 02:00:00:00:00:ff type bridge
    join_network switch 254
    mungekey --keyfile=/var/spool/munge.key
    mkdir /var/spool/munge
    start_munge login
    (note_pid controller && exec slurmctld -D -i) >"$DIR/controller.log" 2>&1 &
    await grep -qs 'Running as primary' "$DIR/controller.log"
    while [[ -e $DIR && -e /proc/${CLUSTER_OWNER:-self} ]]; do
        for node in "${NODES[@]}"; do
            [[ ! -e $DIR/$node.boot ]] || { boot "$node" && rm "$DIR/$node.boot"; }
            [[ ! -e $DIR/$node.unplug ]] || { ip link delete "$node" && rm "$DIR/$node.unplug"; }
        done
        sleep 0.2
    done
}

configure() {
    local node
    local edits=(-e "s/@USER@/$(id -un)/")
    [[ $* != *NodeName=* ]] || edits+=(-e /^NodeName=/d)
    { printf '%s\n' "$@"; sed "${edits[@]}" "${SELF%/*}/slurm.conf"; } |
        awk -F= '!/^[A-Z]/ || !seen[/^(Node|Partition)Name/ ? $2 : $1]++' >"$SLURM_CONF"
    # The nodes may not touch the host's cgroups. SLURM 22.05 leaves them alone unless asked.
    [[ $(slurmd -V) == *' 22.'* ]] || echo CgroupPlugin=disabled >"$DIR/cgroup.conf"
    # A node with Gres=gpu:a100:2 needs a device file for each, and any will do.
    sed -nE 's|^(NodeName=\S+) .*Gres=gpu:(\w+):2\b.*|\1 Name=gpu Type=\2 File=/dev/@|p' "$SLURM_CONF" |
        sed 'h; s/@/null/p; g; s/@/zero/' >"$DIR/gres.conf"
    printf '%s\n' '127.0.0.1 localhost' '10.9.0.254 login' >"$DIR/hosts"
    for node in "${NODES[@]}"; do
        echo "10.9.0.${node#n} $node" >>"$DIR/hosts"
        touch "$DIR/$node.boot"
    done
}

is_ready() {
    [[ -e /proc/$1 ]] || cannot "the cluster cannot start here: $(tail -n 1 "$DIR/login.log")"
    [[ -s $DIR/n3.pid && $("$SELF" exec "$DIR" sinfo -h -p main -o '%D %t' 2>&1) == '3 idle' ]]
}

start() {
    local program refusal
    for program in slurmctld slurmd sbatch munged ip unshare nsenter; do
        command -v "$program" >/dev/null || cannot "$program is not installed"
    done
    refusal=$(unshare "${AS_OWNER[@]}" "${NEW_HOST[@]}" --mount-proc \
        ip link add type veth 2>&1) || cannot "this machine forbids private namespaces: $refusal"
    mkdir "$DIR" "$DIR/tmp"
    configure "$@"
    setsid unshare "${AS_OWNER[@]}" "${NEW_HOST[@]}" "$SELF" be-login "$DIR" \
        </dev/null >"$DIR/login.log" 2>&1 3>&- 4>&- &
    await is_ready $! || { end_host login && return 1; }
}

(($# >= 2)) || { sed -n 's/^#   //p' "$SELF" >&2 && exit 2; }
verb=$1 DIR=$(realpath -m "$2")
shift 2
export SLURM_CONF=$DIR/slurm.conf

case $verb in
start) start "$@" ;;
stop) end_host login ;;
exec)
    # Open MPI names its files after host and PID, which two such clusters have in common.
    TMPDIR=$DIR/tmp exec nsenter --target "$(<"$DIR/login.pid")" "${JOIN_OWNER[@]}" \
        --net --mount --uts --wdns="$PWD" "$@"
    ;;
kill-node)
    touch "$DIR/$1.unplug"
    await test ! -e "$DIR/$1.unplug"
    end_host "$1"
    ;;
revive-node)
    is_gone "$1" || exit 0
    rm "$DIR/$1.log"
    touch "$DIR/$1.boot"
    await grep -qs 'slurmd started on' "$DIR/$1.log"
    ;;
freeze) kill -STOP "$(<"$DIR/controller.pid")" ;;
thaw) kill -CONT "$(<"$DIR/controller.pid")" ;;
be-login) be_login ;;
be-node) be_node "$1" ;;
*) exec "$SELF" ;;
esac
