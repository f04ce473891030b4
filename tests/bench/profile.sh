#!/bin/bash
# What the profiler costs, and how near its figures are to the truth. It needs two idle cores.
# shellcheck source=../support/bench.bash
. "$(dirname "$0")/../support/bench.bash"

export LC_ALL=C
sources=$ROOT/tests/programs/profiled
preload=(env "LD_PRELOAD=$BIN/../lib/shoal/libshoal-profile.so" "SHOAL_PROFILE=$PWD/profile")
for program in known calls; do mpicc -g -O2 -fopenmp "$sources/$program.c" -o $program; done
cp "$sources/uneven.lmp" .

added=$(for _ in 1 2 3; do
    calculate "$("${preload[@]}" ./calls 1000000) - $(./calls 1000000)"
done | median)
figure 'nanoseconds added to an MPI call' "$added" at-most 100

loop_time() {
    mpirun -n 2 "$@" lmp -in uneven.lmp -var fill 20 -var steps 60 -log none |
        awk '/^Loop time/ { print $4 }'
}
# Other work only ever slows a run, and by more than 2%, so the fastest of each kind are compared.
for _ in {1..12}; do
    loop_time env >>without
    loop_time "${preload[@]}" >>with
done
figure 'LAMMPS on 2 ranks, with the profiler over without' \
    "$(ratio "$(sort -g with | sed -n 1p)" "$(sort -g without | sed -n 1p)")" at-most 1.02

merge() {
    for _ in 1 2 3 4 5; do "$BIN/../tests/programs/profile-merge" "$1" merged; done | median
}
figure 'merging 10,000 ranks over 1,000' "$(ratio "$(merge 10000)" "$(merge 1000)")" at-most 12

# In each step the first rank's two threads work for 20 + 110 + 20 ms and for 70 ms, and the second
# rank's for 20 + 80 + 20 and for 40. A step takes 170 ms, since the last 20 are in turn.
sweep constructed <<'INI'
[known]
workload = command
command  = ./known mpi loop 20 40 40 30 20
parallel = hybrid
ranks    = 2
threads  = 2
oversubscribe = yes
env.OMP_WAIT_POLICY = passive
env.OMPI_MCA_mpi_yield_when_idle = 1
rounds   = 1
profile  = yes
INI
while read -r metric truth; do
    figure "error of $metric, by construction" "$(distance "$(cell constructed "$metric")" "$truth")" at-most 0.02
done <<'TRUTH'
parallel_efficiency      380 / 680
load_balance             135 / 150
communication_efficiency 150 / 170
openmp_efficiency        380 / 540
openmp_serialisation     380 / 460
openmp_balance           460 / 540
TRUTH

# LAMMPS prints the least, mean and most seconds that a rank spent in each section of its loop.
cat >lammps <<'SH'
#!/bin/sh
lmp -in uneven.lmp -var fill 14 -var steps 400 -log none | awk -F '|' -v shown="${SHOAL_PROFILE:+1}" '
    /^Loop time/ { split($0, words, " "); loop = words[4] }
    /^(Pair|Neigh|Modify) +\|/ { mean += $3; most += $4 }
    END { if (loop && shown) print mean / loop, mean / most >>"breakdown" }'
SH
chmod +x lammps
sweep lammps-run workload=command command=./lammps parallel=mpi ranks=2 rounds=1 profile=yes <<<'[lammps]'
column=1
for metric in parallel_efficiency load_balance; do
    own=$(cut -d ' ' -f $column breakdown | median)
    column=$((column + 1))
    figure "LAMMPS's $metric by its own breakdown" "$own"
    figure "the profiler's distance from that" "$(distance "$(cell lammps-run $metric)" "$own")" at-most 0.02
done
