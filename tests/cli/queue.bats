#!/usr/bin/env bats
# The queue's driver, in both of its forms.

load ../support/common

@test "the driver gives the known answers" {
    local count=0
    while IFS=, read -r size steps seed max_period work checksum; do
        shoal-queue size="$size" steps="$steps" seed="$seed" max_period="$max_period" repeat=1 >rows.csv
        assert_equal "$(cells rows.csv work) $(cells rows.csv checksum)" "$work $checksum"
        count=$((count + 1))
    done < <(tail -n +2 "$ROOT/tests/data/queue.csv")
    ((count > 0))
}

@test "each file in kernels/queue is a variant that the driver runs" {
    for file in "$ROOT"/kernels/queue/*.c; do
        shoal-queue variant="$(basename "$file" .c)" size=10 repeat=1 >rows.csv
        assert_equal "$(cells rows.csv checksum)" 0xda5cdc5039a4b053
    done
}

@test "the classic form prints several times and their mean" {
    run -0 shoal queue list 100
    assert_equal "$(grep -cE '^Time for 100 player updates: [0-9]+\.[0-9]{4} ms$' <<<"$output")" 5
    assert_contains "${lines[5]}" "Mean of 5: "
    awk '/^Time/ { sum += $6 } /^Mean/ { exit !($4 > 0 && (sum / 5 - $4)^2 < 4e-8) }' <<<"$output"
}

@test "the classic form takes keys" {
    run -0 shoal-queue WHEEL 1k stretches=2 steps=7 max_period=3 seed=9
    assert_equal "${#lines[@]}" 3
    assert_output "Time for 7 player updates"
}

@test "wrong arguments get the usage and the cause" {
    while IFS='|' read -r words cause; do
        read -ra arguments <<<"$words"
        refuses "$cause" shoal-queue "${arguments[@]}"
        assert_stderr "Usage: shoal queue variant size"
    done <<'END'
lsit 10|"lsit" ... "list"
heap|size ... missing
heap -1|size ... whole number
heap 10 20|key=value ... "20"
heap 10 max_period=0|max_period must be
heap 10 stretches=0|stretches must be
END
}

@test "under a launcher the classic form is refused once, and helps once" {
    export OMPI_MCA_odls_base_sigkill_timeout=0
    run -2 timeout 60 mpirun -n 2 shoal-queue heap 10
    assert_equal "$(grep -c '2 copies' <<<"$output")" 1
    assert_equal "$(grep -c '^Time for' <<<"$output")" 0
    run -0 timeout 60 mpirun -n 2 shoal-queue --help
    assert_equal "$(grep -c '^shoal queue variant size$' <<<"$output")" 1
}

@test "a queue larger than memory is refused at once, in both forms" {
    limit_memory 2000000
    run -2 shoal-queue heap 1e9
    assert_output "of memory"
    run -2 shoal-queue variant=heap size=1e9
    assert_output "of memory"
}

@test "output that cannot be written is a failure" {
    run -1 bash -c 'shoal-queue heap 10 >/dev/full'
    assert_line 'standard output ... No space left on device'
}

@test "configs/queue.ini sweeps every variant, and they agree" {
    run -0 shoal run "$ROOT/configs/queue.ini" size=10 steps=100 rounds=1 repeat=1 --only growth --no-report -o out
    variants=("$ROOT"/kernels/queue/*.c)
    assert_equal "$(cells out/timings.csv variant checksum=0xda5cdc5039a4b053 status=ok | wc -l)" "${#variants[@]}"
}
