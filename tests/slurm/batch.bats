#!/usr/bin/env bats
# jobs/sweep.sbatch, and `shoal run` inside an allocation.

load ../support/slurm
load ../support/sweep

@test "sbatch runs the shipped strong-scaling sweep across two nodes, with srun" {
    run -0 in_cluster sbatch --wait -N2 "$ROOT/jobs/sweep.sbatch" "$ROOT/configs/ocean-strong.ini" \
        size=64 steps=4 rounds=1 repeat=1 cores=4,max oversubscribe=yes
    local summary=results/ocean-strong/summary.csv
    assert_equal "$(cells $summary status | sort -u)" ok
    assert_equal "$(cells $summary nodes variant=mpi cores=8 | sort -u)" 2
    assert_equal "$(cells $summary ranks variant=hybrid cores=8 | sort -u)" 4
    assert_equal "$(cells results/ocean-strong/timings.csv checksum | sort -u | wc -l)" 1
    assert_contains "$(cells results/ocean-strong/timings.csv placement variant=mpi cores=8)" n2
    assert_contains "$(<results/ocean-strong/report.html)" 'srun --mpi=pmix'
    assert_equal "$(cells results/ocean-strong/timings.csv oversubscribed variant=openmp cores=8)" yes
    [[ -s results/ocean-strong/report.html ]]
}

@test "a user's MPI program scales weakly over nodes, also under mpirun" {
    cat >weak.ini <<'INI'
workload = command
command  = shoal-example 8 {size} 2 plain
parallel = hybrid
scaling  = weak
nodes    = 1..max
size     = 8, 16
zip      = nodes, size
rounds   = 1
oversubscribe = yes
extract.ranks = (\d+) ranks
[slurm]
launcher = mpirun
INI
    run -0 in_cluster sbatch --wait -N2 "$ROOT/jobs/sweep.sbatch" weak.ini
    assert_equal "$(cells results/weak/summary.csv ranks size=16 status=ok)" 4
    [[ -n $(cells results/weak/summary.csv efficiency size=16) ]]
    assert_contains "$(cat results/weak/launches/*)" 'launcher=mpirun'
}

@test "a launcher that cannot start ranks fails those points, and no others" {
    run -1 in_cluster sbatch --wait -N2 "$ROOT/jobs/sweep.sbatch" workload=ocean variant=serial,mpi \
        size=16 cores=2 rounds=1 repeat=1 'slurm.launcher=srun --mpi=none' --no-report
    assert_equal "$(cells results/ocean/timings.csv status variant=serial)" ok
    assert_equal "$(cells results/ocean/timings.csv status variant=mpi)" failed
    assert_contains "$(<slurm-*.out)" 'no launcher starts MPI ranks (srun --mpi=none'
}

@test "after salloc, points run on the nodes and not on the login node" {
    run -0 in_cluster salloc -N1 --exclusive shoal run workload=command command=hostname rounds=1 \
        'extract.checksum=(\S+)' --no-report
    assert_equal "$(cells results/command/timings.csv checksum)" n1
}

@test "a timeout ends the ranks on every node, and the next point still runs" {
    write_job
    touch hold-1
    run -1 in_cluster sbatch --wait -N2 "$ROOT/jobs/sweep.sbatch" sweep.ini size=1,2 parallel=mpi \
        nodes=2 ranks=2 timeout=4s oversubscribe=yes --no-report
    assert_equal "$(cells results/sweep/timings.csv status size=1)" timeout
    assert_equal "$(sorted started)" '1 1 2 2'
    assert_equal "$(sorted finished)" '2 2'
    nothing_is_alive
}

@test "two jobs on two nodes and one folder run no point twice" {
    write_job
    touch hold-2
    in_cluster sbatch -w n1 "$ROOT/jobs/sweep.sbatch" sweep.ini
    in_cluster sbatch -w n2 "$ROOT/jobs/sweep.sbatch" sweep.ini
    wait_until 30 grep -qs 'Waiting for another command' --include='slurm-*.out' -r .
    rm hold-2
    wait_until 30 queue_is_empty
    assert_each_ran_once
}

@test "cancel ends a sweep.sbatch job that works in the folder" {
    write_job
    touch hold-2
    in_cluster sbatch "$ROOT/jobs/sweep.sbatch" sweep.ini
    wait_until 30 has_started 2
    run -0 in_cluster shoal cancel results/sweep
    wait_until 30 queue_is_empty
    assert_equal "$(IN=in_cluster states results/sweep)" '1:done 2:pending 3:pending 4:pending'
}

# hold ARGUMENT...: the id of a sweep.sbatch job that waits.
hold() {
    in_cluster sbatch --parsable --hold "$ROOT/jobs/sweep.sbatch" "$@"
}

@test "cancel ends the waiting sweep.sbatch jobs of its folder, and no others" {
    write_job
    mkdir elsewhere
    cp sweep.ini 'my sweep.ini'
    cp sweep.ini elsewhere
    local plain spaced named bare other
    plain=$(hold sweep.ini size=1) spaced=$(hold 'my sweep.ini') named=$(hold -o 'results/sweep 2' sweep.ini)
    bare=$(hold workload=command 'command=cat job') other=$(cd elsewhere && hold sweep.ini)
    if [[ $(in_cluster scontrol show job "$plain") != *sweep.ini* ]]; then
        run -2 in_cluster shoal cancel results/sweep
        assert_output "Job $plain waits to run a sweep, but SLURM does not show which"
        return
    fi
    run -0 in_cluster shoal cancel results/sweep
    assert_output 'Cancelled 1 job'
    job_is "$plain" CANCELLED
    in_cluster shoal cancel 'results/my sweep' && job_is "$spaced" CANCELLED
    in_cluster shoal cancel "$PWD/results/sweep 2/" && job_is "$named" CANCELLED
    in_cluster shoal cancel results/command && job_is "$bare" CANCELLED
    assert_equal "$(in_cluster squeue -h -o %i)" "$other"
    run -2 in_cluster shoal cancel results/typo
}

@test "stand-in: where squeue hides a job's arguments, accounting gives them" {
    write_job
    local job
    job=$(hold sweep.ini -o out)
    in_front squeue <<<'real "$@" | sed "s/ sweep.ini -o out//"'
    in_front sacct <<<"echo 'sbatch --hold -o out.log jobs/sweep.sbatch sweep.ini -o out'"
    run -0 in_cluster shoal cancel out
    job_is "$job" CANCELLED
}

# shellcheck disable=SC2016 # for the stand-in to expand
@test "mpirun oversubscribes only ranks that lack a CPU, and no MPI is left to bind them" {
    unset OMPI_MCA_rmaps_base_oversubscribe PRTE_MCA_rmaps_default_mapping_policy
    in_front mpirun <<<'echo "mpirun $*" >>"$SLURM_SUBMIT_DIR/calls"; real "$@"'
    run -0 in_cluster sbatch --wait -n1 -c4 "$ROOT/jobs/sweep.sbatch" workload=command parallel=mpi ranks=2,5 \
        'command=printenv I_MPI_PIN' 'extract.checksum=(\w+)' slurm.launcher=mpirun rounds=1 oversubscribe=yes --no-report
    assert_equal "$(cells results/command/timings.csv checksum | xargs)" 'off off'
    assert_equal "$(grep -e --oversubscribe calls | cut -d ' ' -f 2,3)" '-n 5'
}

@test "stand-in: Hydra is told the ranks of a node, and an unknown launcher only their count" {
    cat >HYDRA <<'END'
#!/bin/sh
[ "$1" != --version ] || exec basename "$0"
echo "$*" | sed 's, /.*,,' >"$0.flags"
count=$2
while [ "${1#/}" = "$1" ]; do shift; done
exec srun --mpi=pmix -n "$count" "$@"
END
    chmod +x HYDRA
    cp HYDRA other
    local name
    for name in HYDRA other; do
        run -0 in_cluster salloc -N2 --exclusive shoal run workload=ocean variant=mpi size=16 steps=1 nodes=2 \
            ranks=2 rounds=1 repeat=1 oversubscribe=yes slurm.launcher=./$name -o $name.out --no-report
    done
    assert_equal "$(<HYDRA.flags)" '-n 2 -ppn 1'
    assert_equal "$(<other.flags)" '-n 2'
}
