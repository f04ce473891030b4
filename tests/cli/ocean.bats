#!/usr/bin/env bats
# shoal-ocean as people run it: answers, pictures, the census and refusals.

load ../support/common

ocean() {
    shoal-ocean repeat=1 warmup=0 "$@"
}

# on_ranks N KEY=VALUE...
on_ranks() {
    mpirun --bind-to none -n "$1" shoal-ocean repeat=1 warmup=0 oversubscribe=yes "${@:2}"
}

# resolved KEY=VALUE...: the driver's answer for a whole point, with these in place of defaults.
resolved() {
    local IFS=,
    echo "variant=serial,parallel=serial,cores=1,ranks=1,threads=1,nodes=1,scaling=strong,size=100,steps=1,\
seed=1,fish=0.5,sharks=0.25,fish_breeding_age=2,shark_breeding_age=3,fish_lifespan=10,\
shark_lifespan=20,stencil=bits,isa=auto,halo=auto,$*" | shoal-ocean --resolve
}

@test "every key of the vectors reaches the kernel" {
    local names values keys i count=0
    IFS=, read -ra names <"$ROOT/tests/data/ocean.csv"
    while IFS=, read -ra values; do
        keys=()
        for i in {0..9}; do keys+=("${names[i]}=${values[i]}"); done
        ocean "${keys[@]}" inspect=no >rows.csv
        for i in 10 11 12; do assert_equal "$(cells rows.csv "${names[i]}")" "${values[i]}"; done
        assert_equal "$(cells rows.csv work)" $((values[0] * values[1] * values[2]))
        count=$((count + 1))
    done < <(tail -n +2 "$ROOT/tests/data/ocean.csv")
    assert_equal "$count" 15
}

@test "all variants take the same pictures and census" {
    local point=(width=257 height=129 steps=60 seed=5 'snapshots=60,0,7' census=25)
    ocean "${point[@]}" stencil=plain output=serial >serial.csv
    ocean "${point[@]}" variant=openmp threads=3 oversubscribe=yes output=openmp >openmp.csv
    on_ranks 3 "${point[@]}" variant=mpi stencil=bytes halo=4 output=mpi >mpi.csv
    on_ranks 2 "${point[@]}" variant=hybrid threads=2 output=hybrid >hybrid.csv
    on_ranks 5 "${point[@]}" variant=mpi decomposition=blocks output=blocks >blocks.csv

    assert_equal "$(cd serial && echo *)" \
        'census.csv legend.csv snapshot-0.ppm snapshot-60.ppm snapshot-7.ppm'
    assert_equal "$(cells serial/census.csv generation | xargs)" '0 25 50 60'
    assert_equal "$(tail -n 1 serial/census.csv)" 60,15263,5102
    for variant in openmp mpi hybrid blocks; do
        diff -r serial "$variant"
        assert_equal "$(cells "$variant.csv" checksum)" 0x8fdf6c227be96316
    done
    assert_equal "$(cells mpi.csv halo_used)" 4
    assert_equal "$(cells mpi.csv rank_columns)" 1
    (($(cells blocks.csv rank_columns) > 1))
}

@test "a small grid is also pictured as text" {
    ocean size=8 steps=2 snapshots=1
    assert_equal "$(wc -l <snapshot-1.txt)" 8
    assert_equal "$(tr -cd f <snapshot-1.txt | wc -c) $(tr -cd S <snapshot-1.txt | wc -c)" '16 24'
    assert_equal "$(wc -c <snapshot-1.ppm)" $((11 + 8 * 8 * 3))
}

@test "a large grid is sampled down and keeps its shape" {
    ocean width=2000 height=500 steps=0 snapshots=0
    assert_equal "$(head -n 2 snapshot-0.ppm | xargs)" 'P6 500 125'
    [[ ! -e snapshot-0.txt ]]
}

@test "a picture after the last generation leaves the answer alone" {
    ocean size=8 steps=1 snapshots=2 >rows.csv
    assert_equal "$(cells rows.csv checksum)" 0x99f0525e068fcc24
    assert_equal "$(tr -cd f <snapshot-2.txt | wc -c)" 19
}

@test "nothing is written unless asked for" {
    run -0 ocean size=8 output=pictures
    run -0 ocean size=8 output=pictures snapshots=0 inspect=no
    [[ ! -e pictures ]]
}

@test "a picture that cannot be written fails the launch, and no rank hangs" {
    mkdir snapshot-0.ppm
    run -1 on_ranks 2 variant=mpi size=8 snapshots=0,5
    assert_output snapshot-0.ppm
}

@test "what cannot work is refused with its cause" {
    refuses 'fish ... sharks ... more than 1' ocean fish=0.8 sharks=0.3
    refuses fish_lifespan ocean fish_lifespan=32
    refuses size ocean size=2
    refuses 'halo ... at most 4' ocean variant=openmp threads=2 oversubscribe=yes size=9 halo=5
    refuses 'cell updates' ocean size=1e6 steps=1e8
    refuses memory ocean size=1e8 steps=1
    touch file
    refuses file/pictures ocean size=8 census=1 output=file/pictures
}

@test "more ranks than rows is refused once" {
    run -2 on_ranks 4 variant=mpi size=3
    assert_equal "$(grep -c 'ranks (4).*rows (3)' <<<"$output")" 1
}

@test "blocks take more ranks than rows, as far as the width allows" {
    on_ranks 4 variant=mpi decomposition=auto width=65 height=3 steps=30 seed=4 >rows.csv
    assert_equal "$(cells rows.csv checksum) $(cells rows.csv rank_columns)" '0x885697d64d87c9a0 2'
    run -2 on_ranks 4 variant=mpi decomposition=blocks size=3
    assert_output 'too many ranks (4)'
}

@test "more threads than rows works" {
    ocean variant=openmp threads=5 oversubscribe=yes width=65 height=3 steps=30 seed=4 >rows.csv
    assert_equal "$(cells rows.csv checksum)" 0x885697d64d87c9a0
}

@test "weak scaling multiplies the height" {
    ocean variant=openmp threads=2 oversubscribe=yes scaling=weak width=64 height=32 >rows.csv
    assert_equal "$(cells rows.csv height) $(cells rows.csv checksum)" '64 0xce4eda16f44bd214'
}

@test "keys that a point ignores are unset, so that a sweep runs it once" {
    run -0 resolved halo=4 stencil=plain isa=avx2 decomposition=auto
    assert_output ok,
    refute_output halo=
    refute_output isa=
    refute_output decomposition=
    run -0 resolved halo=4 variant=openmp parallel=openmp
    assert_output halo=4
    assert_output isa=auto
}

@test "bits holds a large grid in under 2 bytes a cell" {
    run -0 resolved size=100000 steps=0
    local memory
    IFS=, read -r _ memory _ <<<"$output"
    awk -v memory="$memory" 'BEGIN { exit !(memory > 1e10 && memory < 2e10) }'
}

@test "pictures and the census replace an earlier run's, and no other file" {
    local point=(width=16 height=8 steps=2 snapshots=1 census=1) file
    ocean "${point[@]}"
    ocean "${point[@]}" seed=2
    for file in legend.csv census.csv snapshot-1.{ppm,txt}; do
        echo mine >"$file"
        run -1 shoal ocean "${point[@]}"
        assert_line "$file ... left as it is"
        assert_equal "$(<"$file")" mine
        rm "$file"
    done
}
