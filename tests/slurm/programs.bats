#!/usr/bin/env bats
# Programs that were not written for Shoal, from a few lines each, under sbatch.
# The nodes share the host's CPUs, so bound ranks of two nodes would spin on one: hence bind=none.

load ../support/slurm

@test "NetPIPE gives latency and bandwidth by message size, with intervals" {
    needs NPopenmpi
    cat >pingpong.ini <<'INI'
[pingpong]
workload = command
command  = NPopenmpi -u 8 -p 0 -n 5
parallel = mpi
ranks    = 2
extract.latency = (?<bytes>\d+) bytes .* in +(\S+) usec
unit.latency    = us
derive.bandwidth = bytes / latency
unit.bandwidth   = MB/s
objective = latency
INI
    run -0 in_cluster sbatch --wait "$ROOT/jobs/sweep.sbatch" pingpong.ini rounds=6 oversubscribe=yes
    local table=results/pingpong/metrics.csv column row=()
    assert_equal "$(cells $table bytes metric=latency unit=us better=lower samples=6 | xargs)" \
        '1 2 3 4 6 8'
    for column in ci_low median ci_high; do
        row+=("$(cells $table $column metric=bandwidth bytes=8 unit=MB/s better=higher)")
    done
    awk -v low="${row[0]}" -v median="${row[1]}" -v high="${row[2]}" \
        -v latency="$(cells $table median metric=latency bytes=8)" \
        'BEGIN { exit !(0 < low && low <= median && median <= high && low <= 8 / latency * 1.001 && 8 / latency <= high * 1.001) }'
}

@test "LAMMPS gives speed-up by its own timesteps a second" {
    needs lmp
    cat >melt.in <<'INPUT'
lattice fcc 0.8442
region box block 0 5 0 5 0 5
create_box 1 box
create_atoms 1 box
mass 1 1.0
velocity all create 1.4 7
pair_style lj/cut 2.5
pair_coeff 1 1 1.0 1.0
fix 1 all nve
run 20
INPUT
    cat >melt.ini <<'INI'
[melt]
workload = command
command  = lmp -in melt.in -log none
parallel = mpi
nodes    = 1, 2
ranks_per_node = 1
extract.rate  = (\S+) timesteps/s
extract.ranks = on (\d+) procs
unit.rate = timesteps/s
objective = rate
INI
    run -0 in_cluster sbatch --wait -N2 "$ROOT/jobs/sweep.sbatch" melt.ini rounds=1 bind=none oversubscribe=yes
    awk -v one="$(cells results/melt/metrics.csv median metric=rate nodes=1)" \
        -v two="$(cells results/melt/metrics.csv median metric=rate nodes=2)" \
        -v speedup="$(cells results/melt/summary.csv speedup nodes=2)" \
        'BEGIN { ratio = speedup / (two / one); exit !(0.99 < ratio && ratio < 1.01) }'
}
