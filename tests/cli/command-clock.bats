#!/usr/bin/env bats
# What a sweep measures of a user's program from outside: its time, its resources and its ceiling.

load ../support/common
load ../support/harness

sweep() {
    shoal run workload=command oversubscribe=yes --no-report -o out "$@"
}

# holds COLUMN CONDITION [KEY=VALUE...]: there are such rows, and the condition holds for each x.
holds() {
    cells out/timings.csv "$1" "${@:3}" >values
    awk "{ x = \$1 } x == \"\" || !($2) { wrong = 1 } END { exit wrong || !NR }" values ||
        fail "not all of $1 have $2: $(xargs <values)"
}

slow_launcher() {
    mkdir slow
    printf '#!/bin/sh\ncase "$*" in *shoal-place*) sleep 1 ;; esac\nexec "%s" "$@"\n' \
        "$(command -v mpirun)" >slow/mpirun
    chmod +x slow/mpirun
    PATH=$PWD/slow:$PATH
}

@test "the launcher's start is not timed" {
    slow_launcher
    sweep 'command=sleep 0.05' parallel=mpi ranks=2 rounds=2
    holds seconds 'x >= 0.05 && x < 1'
}

@test "every command gives its CPU time and memory, unless the sweep has those names" {
    sweep 'command=dd if=/dev/zero of=/dev/null bs=64M count=4' parallel=serial,openmp,mpi cores=2 \
        rounds=1
    assert_equal "$(cells out/timings.csv parallel | xargs)" 'serial openmp mpi'
    holds peak_memory 'x >= 2^26 && x < 2^27'
    holds cpu_seconds 'x > 0.005'
    rm -r out
    sweep 'command=echo 7' parallel=serial,openmp 'extract.peak_memory=(\d)' derive.cpu_seconds=9 \
        rounds=1
    holds peak_memory 'x == 7'
    holds cpu_seconds 'x == 9'
}

@test "the memory of a small program is its own" {
    [[ $(<"$BIN/../gen/flags") != *-fsanitize* ]] || skip 'a sanitizer makes Shoal large'
    echo '#include <stdlib.h>
        int main(int count, char **words) {
            const long size = atol(words[count - 1]) << 10;
            volatile char *block = malloc(size);
            for (long i = 0; i < size; i += 512) block[i] = 1;
        }' | cc -static -xc - -o hold
    sweep 'command=./hold {size}' size=1,1000 parallel=serial,openmp rounds=1
    local parallel small
    for parallel in serial openmp; do
        small=$(cells out/timings.csv peak_memory size=1 "parallel=$parallel")
        holds peak_memory "x > $small + 700000" size=1000 "parallel=$parallel"
    done
}

@test "no MPI binds its ranks by itself" {
    sweep 'command=printenv I_MPI_PIN MV2_ENABLE_AFFINITY MVP_ENABLE_AFFINITY' rounds=1 \
        'extract.checksum=\A(off)\n0\n0$'
}

# A STAND-IN that notes its arguments; counters.bats runs the real likwid-bench.
stand_in_bench() {
    mkdir tools
    cat >tools/likwid-bench <<END
#!/bin/bash
echo "\$*" >>"$PWD/asked"
cpus=\$(taskset -pc \$\$)
for cpu in \$(tr , " " <<<"\${cpus##*: }"); do
    echo "Group: 0 Thread 0 Global Thread 0 running on hwthread \$cpu - Vector length 1 Offset 0"
done
printf 'MByte/s:\t\t1234.5\n'
END
    chmod +x tools/likwid-bench
    PATH=$PWD/tools:$PATH
}

@test "a command that states its bytes gets a ceiling, once, at its working set" {
    stand_in_bench
    sweep 'command=echo moved 8000000' 'extract.bytes=moved (\d+)' derive.working_set=64000 \
        parallel=mpi ranks=2 smt=yes ceiling=yes rounds=2
    holds ceiling_bandwidth 'x == 1234500000' round=1
    assert_equal "$(grep -c -- '-W N:64000B:2$' asked) $(wc -l <asked)" '2 2'
    rm -r out asked
    sweep command=true derive.bytes=5000 ceiling=yes rounds=1
    holds ceiling_bandwidth 'x == 1234500000'
    grep -q -- '-W N:5000B:1$' asked
}

@test "a command without bytes keeps its time, and is told what the ceiling needs" {
    sweep command=true ceiling=yes rounds=1
    holds seconds 'x > 0'
    assert_contains "$(<out/timings.csv)" 'extract.bytes or derive.bytes'
    rm -r out
    sweep command=true ceiling=yes derive.bytes=5 unit.bytes=GB rounds=1
    assert_contains "$(<out/timings.csv)" 'bytes is in GB'
}
