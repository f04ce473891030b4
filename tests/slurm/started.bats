#!/usr/bin/env bats
# What a launch starts is seen on every node.
# shellcheck disable=SC2016 # the dollars are for the jobs

load ../support/slurm

@test "a program that only another node starts is recorded, under either launcher" {
    printf '#!/bin/sh\n[ "$(hostname)" = n1 ] || ./solver\n' >launch.sh
    printf '#!/bin/sh\necho took 1 s\n' >solver
    chmod +x launch.sh solver
    local launcher keys=(workload=command command=./launch.sh parallel=mpi nodes=2 ranks=2 oversubscribe=yes
        'extract.seconds=took (\S+) s')
    for launcher in srun mpirun; do
        run -0 in_cluster salloc -Q -w n1,n2 shoal run "${keys[@]}" rounds=1 slurm.launcher=$launcher -o $launcher --no-report
        echo '# rebuilt' >>solver
        run -2 in_cluster shoal submit "${keys[@]}" rounds=2 -o $launcher
        assert_output 'The program solver has changed'
    done
}
