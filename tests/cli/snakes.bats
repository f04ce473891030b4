#!/usr/bin/env bats
# The snakes' driver, in both of its forms. tests/unit/snakes.c replays what the classic one prints.

load ../support/common

@test "the classic simulation prints grids, and then the log, at its own pace" {
    start=$(date +%s%3N)
    shoal snakes 5 2 2 10 >out
    end=$(date +%s%3N)
    place='\([0-4],[0-4]\)'
    shape=$(sed -E "s/^[*01]( [*01]){4}$/r/; s/^$/-/
        s/^Snake [01] moved from: $place to $place at [0-9]{13}$/m/
        s/^Snake [01] died at : $place at [0-9]{13}$/d/" out | tr -d '\n')
    [[ $shape =~ ^(rrrrr-)+m*dm*d$ ]]
    # A snake sleeps 100 ms before each move, and the printer 300 ms before each grid.
    awk -v start="$start" -v end="$end" '
        /^$/ { grids++ }
        /moved/ && $NF < start + 100 * ++moves[$2] { wrong = 1 }
        /^Snake/ && $NF > end { wrong = 1 }
        END { exit wrong || 300 * grids > end - start }' out
}

@test "over ten snakes are padded to one width" {
    shoal-snakes 11 10 1 0 print_ms=1 | sed -n 2p | grep -Eqx '[*0-9]( [*0-9]){10}'
    shoal-snakes 12 11 1 0 print_ms=1 | sed -n 2p | grep -Eqx '( [*0-9]|10)( ( [*0-9]|10)){11}'
}

@test "the seed decides the columns" {
    for seed in 1 1 2; do
        shoal-snakes 30 8 1 0 print_ms=1 seed="$seed" | sed -n 2p
    done >rows
    assert_equal "$(uniq rows | wc -l)" 2
}

@test "a thousand snakes run, and all die" {
    shoal-snakes 1000 1000 3 10 move_ms=0 print_ms=100 variant=atomic >out
    assert_equal "$(grep -c died out)" 1000
}

@test "wrong or impossible arguments get the usage and the cause" {
    while IFS='|' read -r words cause; do
        read -ra arguments <<<"$words"
        refuses "$cause" shoal-snakes "${arguments[@]}"
        assert_stderr "Usage: shoal snakes gSize nSnakes snakeSize nSteps"
    done <<'END'
5 2 2|nSteps ... missing
5 2 2 seed=1|nSteps ... missing
5 2 2 10 3|key=value ... "3"
2 1 1 1|gSize ... whole number ... 3 to
-5 2 2 10|gSize must be
five 2 2 10|gSize must be
5.5 2 2 10|gSize must be
5 0 2 10|nSnakes must be
5 2 0 10|snakeSize must be
5 2 2 -1|nSteps must be
5 6 2 10|6 snakes ... size 5
5 2 6 10|length 6 ... size 5
5 2 2 10 variant=tile|"tile" ... "tiles"
5 2 2 10 threads=2|unknown key "threads"
END
}

@test "threads that cannot start end the simulation" {
    limit_memory 400000
    run -1 shoal-snakes 4000 4000 1 1000
    assert_output "cannot start 4000 threads"
}

@test "output that cannot be written ends the simulation" {
    run -1 bash -c 'shoal-snakes 5 1 1 1e9 print_ms=1 >/dev/full'
    assert_line 'standard output ... No space left on device'
}

@test "the benchmark reports its work and shares, and no checksum" {
    for file in "$ROOT"/kernels/snakes/*.c; do
        variant=$(basename "$file" .c)
        shoal-snakes variant="$variant" size=16 snakes=16 length=4 steps=500 threads=3 \
            oversubscribe=yes repeat=1 >rows.csv
        assert_equal "$(cells rows.csv work,checksum status=ok)" 8000:
        [[ $(cells rows.csv moved_share) == 0.* ]]
        shoal-snakes variant="$variant" snakes=1 length=1 steps=500 repeat=1 >rows.csv
        assert_equal "$(cells rows.csv moved_share) $(cells rows.csv waited_share)" "1 0"
    done
}

@test "the benchmark refuses more threads than snakes" {
    run -2 shoal-snakes snakes=2 threads=3 oversubscribe=yes
    assert_line '3 threads ... snakes'
}

@test "weak scaling keeps the crowding" {
    shoal-snakes scaling=weak size=50 snakes=5 steps=10 threads=4 oversubscribe=yes repeat=1 >rows.csv
    assert_equal "$(cells rows.csv size) $(cells rows.csv snakes)" "100 20"
}

@test "snakes that outgrow the columns under weak scaling are blamed on it" {
    run -2 shoal-snakes scaling=weak size=16 snakes=16 threads=2 oversubscribe=yes
    assert_line '32 snakes ... size 23'
    assert_output 'weak scaling'
}

@test "configs/snakes.ini runs" {
    run -0 shoal run "$ROOT/configs/snakes.ini" steps=10 rounds=1 repeat=1 warmup=0 threads=1 --no-report -o out
    assert_equal "$(cells out/timings.csv status | sort -u)" ok
}
