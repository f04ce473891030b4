#!/usr/bin/env bats
# The recipes of `shoal init --from`, each with its real program, on a small problem.

load ../support/common

metrics=results/study/metrics.csv

# cook RECIPE [key=value...]
cook() {
    shoal init study --from "$1"
    run -0 shoal run study.ini rounds=1 oversubscribe=yes "${@:2}"
    refute_output 'study.ini:'
}

# assert_positive COUNT COLUMN KEY=VALUE...: so many rows of metrics.csv match, each above 0.
assert_positive() {
    assert_equal "$(cells $metrics "${@:2}" | awk '$1 > 0' | wc -l)" "$1"
}

@test "NetPIPE gives latency and bandwidth against message size" {
    needs NPopenmpi
    cook netpipe 'command=NPopenmpi -u 64 -p 0 -n 20 -o /dev/null'
    assert_positive 12 median metric=latency unit=us better=lower
    assert_positive 1 median metric=bandwidth bytes=64 better=higher
}

@test "LAMMPS gives speed-up by its own timesteps a second, and one energy on any ranks" {
    needs lmp
    cook lammps ranks=1,2 param.side=4 steps=20
    assert_positive 4 median metric=speed better=higher
    local speeds
    mapfile -t speeds < <(cells $metrics median metric=speed experiment=strong)
    assert_equal "$(printf %.4f "$(cells results/study/summary.csv speedup experiment=strong ranks=2)")" \
        "$(awk "BEGIN { printf \"%.4f\", ${speeds[1]} / ${speeds[0]} }")"
    assert_contains "$(<results/study/report.md)" 'same checksum'
    assert_contains "$(<results/study/report.md)" '| Pair | Neigh |'
    assert_equal "$(grep -c '^- .*timer ranges' results/study/report.md)" 0
}

@test "HPC Challenge runs from a template, and is read from its file" {
    needs hpcc
    cook hpcc ranks=2,5 size=200
    assert_equal "$(cells results/study/summary.csv ranks)" 2
    assert_line 'ranks=5 ... excluded'
    assert_positive 1 median metric=hpl unit=TFLOP/s
    assert_equal "$(find results/study -name 'hpcc*f.txt')" ''
}

@test "GROMACS is built, prepared and run" {
    needs gmx
    cook gromacs threads=1 param.side=5 steps=50
    assert_positive 1 median metric=speed unit=ns/day
    assert_equal "$(cells $metrics median metric=atoms)" 500
}

@test "fio gives bandwidth against block size" {
    needs fio
    shoal init study --from fio
    sed -i 's/--direct=1//; s/32m/1m/' study.ini
    run -0 shoal run study.ini rounds=1 variant=read size=4Ki,64Ki param.seconds=50ms
    assert_positive 2 median metric=operations better=higher
}

@test "compilers and flags are built apart, and agree" {
    needs gcc clang
    cook compilers size=40
    assert_equal "$(cells results/study/summary.csv status | uniq -c | xargs)" '6 ok'
    assert_contains "$(<results/study/report.md)" 'same checksum'
}

@test "a range of commits is built apart, history names the one with the step, and the checkout is left alone" {
    needs git
    git init -q . && touch Makefile
    local seconds n=0
    for seconds in 9 1 1 1 2 2 2; do
        echo "int puts(const char *); int main(void) { puts(\"took $seconds s, $((++n))\"); }" >solver.c
        git add . && git -c user.name=test -c user.email=test commit -qm "$n"
    done
    cook revisions 'extract.seconds=took (\S+) s'
    assert_equal "$(cells results/study/summary.csv median | xargs)" '1 1 1 2 2 2'
    [[ ! -e solver ]]
    run -1 --separate-stderr shoal history results/study --csv
    assert_equal "$(git rev-parse "$(cells - label <<<"$output")")" "$(git rev-parse HEAD~2)"
    refuses 'no commit in HEAD..HEAD~2' shoal plan study.ini 'label=commits(HEAD..HEAD~2)'
    refuses 'git cannot list nosuch..HEAD' shoal plan study.ini 'label=commits(nosuch..HEAD)'
}

@test "the acceptance test measures the one node that there is, and drops the pairs" {
    cook acceptance node.param.megabytes=4
    assert_line 'dropped ... link ... pair of nodes'
    assert_positive 1 median metric=bandwidth "host=$(hostname)" better=higher
    assert_positive 1 median metric=arithmetic "host=$(hostname)" unit=GFLOP/s
}

@test "a recipe whose program is missing names the package, and an edited input is kept" {
    echo mine >lammps-liquid.in
    run -0 shoal init study --from lammps
    assert_equal "$(<lammps-liquid.in)" mine
    run -0 env PATH=/none "$BIN/shoal" plan study.ini
    assert_line 'program lmp ... package lammps'
}
