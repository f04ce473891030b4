#!/bin/bash
# Whether launches that are cut give the speed-up of full ones, and what they cost. It needs two idle
# cores, and takes about three minutes.
# shellcheck source=../support/bench.bash
. "$(dirname "$0")/../support/bench.bash"

# The recipe's liquid. It prints the time of a step, averaged over each ten, which hold one new
# neighbour list. The first line has no time yet.
sed -e '/^print/d' -e '/^run/i variable t equal 1/(spcpu+1e-30)\nthermo_style custom step v_t\nthermo 10' \
    "$ROOT/configs/recipes/lammps-liquid.in" >liquid.in

liquid() {
    sweep "$@" <<'INI'
[liquid]
workload = command
command  = lmp -in in -log none
template.in  = liquid.in
param.side   = 10
param.length = 10
steps    = 48000
parallel = mpi
ranks    = 1, 2
rounds   = 1
INI
}

# Whole launches: the start of MPI and of LAMMPS counts, and so does the time that mpirun takes to end.
core_seconds() {
    paste <(cells "$1/timings.csv" cores rep=1) <(cells "$1/timings.csv" shoal.elapsed rep=1) |
        LC_ALL=C awk '{ sum += $1 * $2 } END { print sum }'
}

liquid full 'extract.seconds=Loop time of (\S+)'
truth=$(cell full speedup ranks=2)
figure 'speed-up of full runs from 1 rank to 2' "$truth"

error_percent() {
    LC_ALL=C awk "BEGIN { print 100 * sqrt(($(cell "$1" speedup ranks=2) / $truth - 1) ^ 2) }"
}

each=('extract.seconds=^ +\d+ +(\S+) *$' reduce.seconds=each)
liquid cut "${each[@]}" warmup=10 stop_after=300
figure 'percent from that, after 3,000 of 48,000 steps' "$(error_percent cut)" at-most 3
figure 'share of the core-seconds' "$(ratio "$(core_seconds cut)" "$(core_seconds full)")" at-most 0.1

# This launches nothing: the stored output of the full runs tells where the rule would have cut them.
cp -r full steady
liquid steady "${each[@]}" warmup=10 stop_after=steady
figure 'percent from that, with stop_after = steady' "$(error_percent steady)" at-most 3
for ranks in 1 2; do
    figure "share of the steps that it takes, with ranks = $ranks" \
        "$(ratio "$(cell steady timed_steps ranks=$ranks)" 4800)"
done

# How far the machine's own speed moves a speed-up, again from the stored output.
cp -r full early && cp -r full late
liquid early "${each[@]}" warmup=10 stop_after=2300
liquid late "${each[@]}" warmup=2300
figure 'percent between the speed-ups of the two halves of the full runs' \
    "$(truth=$(cell late speedup ranks=2) error_percent early)"
