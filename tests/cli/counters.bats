#!/usr/bin/env bats
# Counters, mostly on a STAND-IN for LIKWID since test machines have none, and the real ceiling.
# shellcheck disable=SC2016,SC2153 # the programs expand their own variables; support sets the capitals

load ../support/common
load ../support/harness

setup_file() {
    "${CC:-cc}" -D_GNU_SOURCE -shared -fPIC "$ROOT/tests/support/likwid/markers.c" \
        -o "$BATS_FILE_TMPDIR/liblikwid.so.5"
}

use_stand_in() {
    PATH=$ROOT/tests/support/likwid:$PATH
    export LD_LIBRARY_PATH=$BATS_FILE_TMPDIR${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
    [[ $("$NULL" counters=MEM_DP bind=none repeat=1) != *'built without LIKWID'* ]] ||
        skip_or_fail 'Shoal was built without LIKWID'
}

calls() {
    awk -v call="$1" '$1 == call { print $NF }' likwid.log | sort -n | xargs
}

@test "stand-in: each thread marks one timed repetition on its own CPU" {
    use_stand_in
    for variant in openmp pthreads; do
        run -0 "$NULL" variant=$variant threads=2 smt=yes counters=MEM_DP repeat=3
        assert_equal "$(first 'counter.DP [MFLOP/s]') $(first counter.CPI)" '2000.2516 0.5'
        assert_equal "$(calls perfctr)" "$FIRST,$SECOND"
        assert_equal "$(calls start), $(calls stop)" "$FIRST $SECOND, $FIRST $SECOND"
        assert_equal "$(cut -d ' ' -f 1 likwid.log | sed -n '2p; 3p; $p' | xargs)" 'init register close'
        rm likwid.log
    done
}

@test "stand-in: ranks add up what their cores count" {
    use_stand_in
    run -0 --separate-stderr ranks 2 "$NULL" variant=mpi smt=yes counters=MEM_DP repeat=1
    assert_equal "$(first 'counter.DP [MFLOP/s]')" 2000.4676
    assert_equal "$(calls perfctr), $(calls start)" "$FIRST $SECOND, $FIRST $SECOND"
}

@test "stand-in: a user's program is counted once a node, and keeps its arguments and its end" {
    use_stand_in
    run -0 --separate-stderr ranks 2 shoal-place ranks=2 smt=yes counters=MEM_DP record=a -- echo 'a  b'
    assert_equal "$output" $'a  b\na  b'
    assert_equal "$(calls perfctr)" "$FIRST,$SECOND"
    run -0 shoal-place --collect ranks=2 counters=MEM_DP record=a
    assert_output 'counter.DP [MFLOP/s]=2000.3885,counter.Memory bandwidth [MBytes/s]=8001.5879'
    assert_output program_seconds=

    run -3 shoal-place counters=MEM_DP record=b -- sh -c 'exit 3'
    run -143 shoal-place counters=MEM_DP record=c -- sh -c 'kill $$'
}

@test "stand-in: no rank starts its program before the node's counters run" {
    use_stand_in
    mkdir slow
    printf '#!/bin/sh\nsleep 0.5\nexec "%s" "$@"\n' "$(command -v likwid-perfctr)" >slow/likwid-perfctr
    chmod +x slow/likwid-perfctr
    PATH=$PWD/slow:$PATH run -0 --separate-stderr ranks 2 shoal-place ranks=2 smt=yes counters=MEM_DP \
        record=a -- grep -c perfctr likwid.log
    assert_equal "$output" $'1\n1'
}

@test "stand-in: a bad group costs neither the timings nor a stray process" {
    use_stand_in
    run -0 "$NULL" counters=NOPE repeat=1
    assert_equal "$(first status) $(first counter.NOPE)" 'ok unavailable'
    assert_contains "$(first counters_note)" 'Cannot read group file NOPE.txt'
    wait_until 10 is_gone "$(<abandoned.pid)"
}

@test "stand-in: counters in use give LIKWID's message, and its way out works" {
    use_stand_in
    touch counters-in-use
    sweep=(shoal run workload=command command=true counters=MEM_DP rounds=1 --no-report)
    "${sweep[@]}" -o busy
    assert_equal "$(cells busy/timings.csv counter.MEM_DP)" unavailable
    assert_line 'PMC0 is in use ... force option ... env.LIKWID_FORCE = 1' \
        "$(cells busy/timings.csv counters_note)"
    "${sweep[@]}" env.LIKWID_FORCE=1 -o forced
    assert_equal "$(cells forced/timings.csv counter.CPI)" 0.5
}

@test "stand-in: workers without a CPU of their own get no counters" {
    use_stand_in
    for keys in bind=none 'variant=pthreads threads=3 oversubscribe=yes'; do
        # shellcheck disable=SC2086 # several keys
        run -0 "$NULL" counters=MEM_DP repeat=1 $keys
        assert_equal "$(first counter.MEM_DP)" unavailable
        assert_contains "$(first counters_note)" 'counters belong to CPUs'
    done
}

@test "the real likwid-perfctr gives counts where it can by itself, and else its own reason" {
    needs likwid-perfctr
    local own
    own=$(likwid-perfctr -C N:0 -g BRANCH -O true 2>&1) || true
    run -0 --separate-stderr "$NULL" counters=BRANCH repeat=1 sleep=10ms
    if grep -Eq '^CPI,[0-9.]*[1-9]' <<<"$own"; then
        holds "$(first counter.CPI) > 0 && $(first 'counter.Branch rate') > 0 && $(first 'counter.Branch rate') < 1"
        refute_output counter.BRANCH
        return
    fi
    assert_equal "$(first counter.BRANCH)" unavailable
    refute_output counter.CPI
    local note
    note=$(first counters_note)
    if [[ $own == *TABLE,* ]]; then
        assert_contains "$note" 'every counter read 0'
    else
        # A reason may name a socket after the process's id.
        local mask='s/likwid-[0-9]+/likwid-ID/g'
        assert_contains "$(sed -E "$mask" <<<"$own")" "$(sed -E "$mask" <<<"${note#likwid-perfctr: }")"
    fi
}

@test "without LIKWID's programs the timings still come" {
    run -0 env PATH=/nowhere "$NULL" counters=MEM ceiling=yes repeat=1
    assert_equal "$(first status) $(first counter.MEM)" 'ok unavailable'
    assert_contains "$(first counters_note)" LIKWID
    assert_contains "$(first ceiling_note)" 'cannot start likwid-bench'
    refute_output ceiling_bandwidth
}

@test "the real likwid-bench gives the ceiling at the point's working set and CPUs" {
    needs likwid-bench
    mkdir spy
    printf '#!/bin/sh\necho "$*" >>asked\n"%s" "$@" | tee -a answered\n' "$(command -v likwid-bench)" \
        >spy/likwid-bench
    chmod +x spy/likwid-bench
    PATH=$PWD/spy:$PATH run -0 --separate-stderr ranks 2 "$NULL" variant=mpi smt=yes size=64k \
        ceiling=yes repeat=1
    refute_output ceiling_note
    local best
    best=$(awk '$1 == "MByte/s:" { print $2 }' answered | sort -g | tail -n 1)
    holds "($(first ceiling_bandwidth) - $best * 1e6) ^ 2 < 1"
    assert_equal "$(grep -c -- '-W N:64000B:2$' asked)" 2
}
