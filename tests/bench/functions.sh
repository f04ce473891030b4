#!/bin/bash
# What sampling costs, and how near its shares are to the truth and to perf's. It needs two idle cores.
# shellcheck source=../support/bench.bash
. "$(dirname "$0")/../support/bench.bash"

export LC_ALL=C
sources=$ROOT/tests/programs/profiled
cp "$sources/uneven.lmp" .

# share NAME FUNCTION [KEY=VALUE...]
share() {
    cells "$1/functions.csv" share "function=$2" "${@:3}"
}

gcc -g -O2 -fopenmp "$sources/shares.c" -o shares
gcc -O2 -fopenmp -static "$sources/shares.c" -o static 2>/dev/null
sweep constructed <<'INI'
[known]
workload = command
command  = ./{name} {style} 2 200 500 150
param.name  = shares, static
param.style = openmp, threads, pool
parallel = openmp
threads  = 2
env.OMP_WAIT_POLICY = passive
rounds   = 1
profile  = 1
INI
for name in shares static; do
    for style in openmp threads pool; do
        [[ $style == openmp ]] && assemble=assemble_in_region || assemble=assemble
        for truth in read_mesh=0.2 solve=0.5 $assemble=0.3; do
            distance "$(share constructed "${truth%=*}" param.name=$name param.style=$style)" "${truth#*=}"
        done
    done
done >errors
figure 'largest error of a share, by construction' "$(sort -g errors | tail -n 1)" at-most 0.03

# Like Shoal, perf is to see only user time, and nothing of MPI's start.
lammps=(lmp -in uneven.lmp -var fill 20 -log none -var steps)
sweep lammps workload=command "command=${lammps[*]} 400" parallel=mpi ranks=1 rounds=1 profile=1 <<<'[lammps]'
perf record -q -e cpu-clock:u -F 997 -D 500 "${lammps[@]}" 400 >/dev/null
perf report --stdio --sort symbol 2>/dev/null | awk '/^ +[0-9]/ && n++ < 5 {
    gsub(/<.*>/, "<>"); print $1 / 100, $3 }' >hottest
while read -r truth function; do
    distance "$(share lammps "$function")" "$truth"
done <hottest >errors
figure "largest distance from perf on LAMMPS's five hottest" "$(sort -g errors | tail -n 1)" at-most 0.03

loop_time() {
    mpirun -n 2 "$@" "${lammps[@]}" 100 | awk '/^Loop time/ { print $4 }'
}
profiler=("$BIN/../lib/shoal/sampler" . env "LD_PRELOAD=$BIN/../lib/shoal/libshoal-profile.so"
    "SHOAL_PROFILE=$PWD/profile")
for pair in {1..21}; do
    ((pair % 2)) || without=$(loop_time env)
    with=$(loop_time "${profiler[@]}")
    ((pair % 2 == 0)) || without=$(loop_time env)
    ratio "$with" "$without"
done >pairs
figure 'LAMMPS on 2 ranks, sampled over plain, median of 21 pairs' "$(median <pairs)" at-most 1.03

merge() {
    for _ in 1 2 3; do "$BIN/../tests/programs/hits-merge" "$1" merged; done | median
}
figure "merging 10,000 ranks' samples over 1,000" "$(ratio "$(merge 10000)" "$(merge 1000)")" at-most 12
