#!/bin/bash
# A real Grid Engine on a running test cluster (cluster.sh), with which it ends: its master on the
# login node, and four slots each on n1 and n2. The parallel environment `mpi` gives two on a node.
#
#   grid-engine.sh start DIR
#   grid-engine.sh exec DIR COMMAND...    runs it on the login node, with qsub on the PATH
#
# Its programs look host names up, so they run only in the cluster's namespaces. They come from
# Debian's packages, which `make setup test` unpacks into $TEST_TOOLS and does not install.
set -euo pipefail

SELF=$(realpath "$0")
UNPACKED=$TEST_TOOLS/gridengine/usr
verb=$1 DIR=$(realpath "$2")
export SGE_ROOT=$DIR/sge SGE_CELL=default SGE_QMASTER_PORT=6444 SGE_EXECD_PORT=6445
PATH=$UNPACKED/lib/gridengine:$PATH
AS_OWNER=()
JOIN_OWNER=()
if ((EUID != 0)); then
    AS_OWNER=(--map-current-user --keep-caps)
    JOIN_OWNER=(--user --preserve-credentials)
fi

# Joins the host's processes too, so that what the command leaves running ends with the cluster.
on() {
    nsenter --target "$(<"$DIR/$1.pid")" "${JOIN_OWNER[@]}" --net --mount --uts --ipc --pid --wdns=/ \
        "${@:2}" </dev/null >>"$DIR/grid-engine.log" 2>&1 3>&- 4>&-
}

# change ADD|MODIFY SHOW... <<<'NAME VALUE': gives qconf what it shows, with those lines replaced.
change() {
    awk 'NR == FNR { new[$1] = $0; next } { print $1 in new ? new[$1] : $0 }' - \
        <(SGE_SINGLE_LINE=1 qconf "${@:2}") >"$SGE_ROOT/changed"
    qconf "$1" "$SGE_ROOT/changed"
}

be_master() {
    local share=$UNPACKED/share/gridengine common=$SGE_ROOT/default/common arch
    arch=$("$share/util/arch")
    mkdir -p "$common" "$SGE_ROOT"/{bin,utilbin,lib,qmaster/job_scripts,spooldb,execd}
    for folder in bin utilbin lib; do ln -s "$UNPACKED/lib/gridengine" "$SGE_ROOT/$folder/$arch"; done
    ln -s "$share/util" "$SGE_ROOT"
    echo login >"$common/act_qmaster"
    sed "s|/var/spool/gridengine|$SGE_ROOT|; s|/usr/sbin|$SGE_ROOT/bin|; s/sgeadmin/$(id -un)/" \
        "$share/default-bootstrap" >"$common/bootstrap"
    sed -E "s|/var/spool/gridengine|$SGE_ROOT|; s/^(min_[ug]id).*/\1 0/; s|/usr/bin/mail|/bin/true|
        s/^login_shells.*/login_shells none/; s/00:00:40/00:00:01/" \
        "$share/default-configuration" >"$SGE_ROOT/global"
    # It looks for its plug-ins only where Debian would install them.
    mount -t overlay -o "lowerdir=$UNPACKED/lib:/usr/lib" gridengine /usr/lib
    export LD_LIBRARY_PATH=$UNPACKED/lib/gridengine
    spoolinit berkeleydb libspoolb "$SGE_ROOT/spooldb" init
    spooldefaults.bin configuration "$SGE_ROOT/global"
    spooldefaults.bin complexes "$share/util/resources/centry"
    spooldefaults.bin usersets "$share/util/resources/usersets"
    spooldefaults.bin managers "$(id -un)"
    sge_qmaster
    until qconf -as login; do
        ((SECONDS < 40)) && sleep 0.2 || return
    done
    qconf -ah n1,n2
    change -Msconf -ssconf <<<$'schedule_interval 0:0:1\nflush_submit_sec 1'
    printf '%s\n' 'pe_name mpi' 'slots 8' {,x}'user_lists NONE' {start,stop}'_proc_args NONE' \
        'allocation_rule 2' 'control_slaves TRUE' 'job_is_first_task FALSE' 'urgency_slots min' \
        'accounting_summary FALSE' 'qsort_args NONE' >"$SGE_ROOT/mpi"
    qconf -Ap "$SGE_ROOT/mpi"
    printf '%s\n' 'qname all.q' 'hostlist n1 n2' 'slots 4' 'pe_list mpi' 'load_thresholds NONE' \
        'shell /bin/sh' "tmpdir $DIR/tmp" | change -Aq -sq
}

case $verb in
start)
    on login unshare "${AS_OWNER[@]}" --mount "$SELF" be-master "$DIR" && on n1 sge_execd && on n2 sge_execd ||
        ! cat "$DIR/grid-engine.log" >&2
    ;;
exec) exec "${SELF%/*}/cluster.sh" exec "$DIR" "${@:3}" ;;
be-master) be_master ;;
esac
