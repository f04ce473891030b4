#!/usr/bin/env bats
# `shoal run` across nodes with another MPI, and in jobs of other schedulers. Grid Engine is real.
# The STAND-INS for PBS and Flux answer in the forms that those have, and start ranks through srun.
# shellcheck disable=SC2016 # the dollars are for the stand-ins

load ../support/slurm
load ../support/mpich

sweep=(shoal run workload=command parallel=mpi rounds=1 oversubscribe=yes --no-report -o out)
too_long=(shoal run workload=command command=true estimate=20min --no-report -o long)

setup() {
    enter_cluster
    export FI_PROVIDER=tcp
}

# The hosts of each launch.
hosts() {
    cells out/timings.csv placement | sed -E 's/: [^;]*//g; s/; /,/g' | xargs
}

stand_in() {
    mkdir -p bin
    printf '#!/bin/bash\n%s\n' "$(cat)" >"bin/$1" && chmod +x "bin/$1"
}

grid_engine() {
    "$ROOT/tests/support/grid-engine.sh" "$1" "$CLUSTER" "${@:2}"
}

@test "SLURM: MPICH gets its own mpiexec, or the plug-in of srun that suits it" {
    make_programs
    run -0 in_cluster salloc -N3 --exclusive "${sweep[@]}" command=./mpich nodes=3 ranks=4
    assert_equal "$(hosts)" n1,n2,n3
    assert_contains "$(cat out/launches/*)" "@launcher=$MPICH/bin/mpiexec"
    run -0 in_cluster salloc -N2 --exclusive "${sweep[@]}" 'command=./script ./mpich' nodes=2 ranks=4 \
        slurm.launcher=srun --fresh
    assert_contains "$(cat out/launches/*)" '@launcher=srun --mpi=pmi2'
    assert_worked 8 4
}

@test "Grid Engine: the manual's job sees its nodes and its time, with either MPI" {
    make_programs
    needs "$TEST_TOOLS/gridengine/usr/lib/gridengine/qsub"
    grid_engine start
    printf '%s\n' '[a]' 'workload = command' 'command = ./{variant}' 'variant = ours, mpich' \
        'parallel = mpi' 'ranks = max' 'oversubscribe = yes' 'rounds = 1' \
        '[b]' 'workload = command' 'command = true' 'estimate = 3h' >sweep.ini
    sed -n '/^#\$/p; /^shoal run/{ s/$/ --no-report -o out/; h }; ${ g; p }' "$ROOT/docs/schedulers.md" |
        sed 's/mpi 64/mpi 4/' >job.sh
    run -3 grid_engine exec qsub -sync y -j y -o log job.sh
    assert_line '2 done ... 1 pending' "$(<log)"
    assert_equal "$(hosts)" 'n1,n2 n1,n2'
    assert_worked 8 4

    run -2 grid_engine exec sh -c 'PATH=${PATH%%:*} "$BIN/shoal" submit sweep.ini'
    assert_line 'has Grid Engine ... only with SLURM'
}

@test "stand-in: a PBS job with fewer mpiprocs than CPUs" {
    make_programs
    printf '%s\n' n1 n2 >nodes
    stand_in qstat <<'END'
printf '%s\n' "Job Id: $2" '    resources_used.walltime = 00:50:00' '    exec_host = n1/0*2+n2/0*2' \
    '    Resource_List.ncpus = 4' '    Resource_List.nodect = 2' '    Resource_List.walltime = 01:00:00'
END
    stand_in pbs_tmrsh <<END
exec env -i SLURM_CONF=$CLUSTER/slurm.conf $(command -v srun) --chdir=/ -w "\$1" /usr/bin/env -i PATH=/usr/bin:/bin "\${@:2}"
END
    stand_in in_job <<'END'
unset "${!SLURM@}"
PATH=$PWD/bin:$PATH PBS_JOBID=7.server PBS_NODEFILE=$PWD/nodes NCPUS=1 exec "$@"
END
    printf '#!/bin/sh\n[ "$WORD" = "it'"'"'s here" ] && exec "$@"\n' >fussy && chmod +x fussy
    run -0 in_cluster srun -w n1 bin/in_job "${sweep[@]}" 'command=./fussy ./{variant}' variant=ours,mpich \
        ranks=max "env.WORD=\"it's here\""
    assert_equal "$(hosts)" 'n1,n2 n1,n2'
    assert_worked 8 4
    run -3 in_cluster bin/in_job "${too_long[@]}"
    assert_output "Stopped ahead of the job's time limit"
}

@test "stand-in: a Flux instance" {
    make_programs
    stand_in flux <<'END'
case $* in
'getattr size') echo 3 ;;
'getattr hostlist') echo 'n[1-3]' ;;
'job timeleft') echo 598 ;;
'run --nodes=2 --exclusive -o cpu-affinity=off --tasks-per-node=1 '*) exec srun --mpi=pmix -N2 -n2 "${@:7}" ;;
'run --nodes=2 --exclusive -o cpu-affinity=off --ntasks=3 '*) exec srun --mpi=pmix -N2 -n3 "${@:7}" ;;
*) exit 1 ;;
esac
END
    local in_job=(in_cluster env "PATH=$PWD/bin:$PATH" FLUX_ENCLOSING_ID=ƒeAczkP)
    run -0 "${in_job[@]}" shoal plan workload=ocean variant=mpi nodes=max --csv
    assert_equal "$(cells - nodes <<<"$output")" 3
    run -0 "${in_job[@]}" "${sweep[@]}" command=./ours nodes=2 ranks=3
    assert_equal "$(hosts)" n1,n2
    run -3 "${in_job[@]}" "${too_long[@]}"
    assert_output "Stopped ahead of the job's time limit"
}
