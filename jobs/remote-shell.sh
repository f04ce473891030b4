#!/bin/sh
# remote-shell HOST WORD...: what an mpirun calls in place of ssh in a job of Grid Engine or PBS.
# The scheduler starts the command, and so accounts for it and ends it with the job.
host=$1
shift
if [ -n "${PE_HOSTFILE-}" ]; then
    PATH=$PATH:$SGE_ROOT/bin/$ARC
    exec qrsh -inherit -nostdin -V "$host" "$@"
fi

# pbs_tmrsh uses no shell, and passes on no variables. Those that describe this node stay here.
variables=$(
    for name in $(env | sed -nE 's/^(PBS_\w+|HOSTNAME|\w+_VISIBLE_DEVICES)=.*/\1/p'); do
        unset "$name"
    done
    export -p
)
exec pbs_tmrsh "$host" /bin/sh -c "$variables; $*"
