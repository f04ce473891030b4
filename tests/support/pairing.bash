# For tests and benchmarks of comparisons: sweeps on the simulated machines of machine.h.

REPLAY=$BIN/../tests/programs/replay

# replayed KIND SEED FOLDER SECONDS [key=value...]: runs a point for each of the seconds, which are
# a list. They are the param `t`, a method.
replayed() {
    rm -f launches
    shoal run workload=command "command=$REPLAY $1 $2 {t}" "param.t=$4" methods=t \
        'extract.seconds=took (\S+) s' -o "$3" "${@:5}"
}

# duel KIND SEED FACTOR [key=value...]: prints the verdict on a program that takes FACTOR times as
# long as another, and "covered" or "missed" for its interval.
duel() {
    rm -rf duel
    replayed "$1" "$2" duel "1,$3" zip=t,label label=old,new --no-report "${@:4}" 2>duel.log || return
    shoal compare duel --old 'label = old' --new 'label = new' --csv >duel.csv 2>>duel.log || (($? == 1)) || return
    cells duel.csv verdict,ci_low,ci_high metric=seconds |
        LC_ALL=C awk -F : -v truth="$3" '{ print $1, ($2 <= truth && truth <= $3 ? "covered" : "missed") }'
}

# nights SEED RUNS STEP: a CSV file of labels n1, n2, ... that wander as the machine "nightly" does.
# From the label STEP on they take 10% longer.
nights() {
    local night
    rm -f launches
    echo experiment,label,seconds
    for ((night = 1; night <= $2; night++)); do
        "$REPLAY" nightly "$1" "1.$((night >= $3))" | awk -v night="$night" '{ print "solve,n" night "," $2 }'
    done
}

# suite SEED FACTOR: a CSV file of 20 benchmarks over 30 nights. Each has its own noise of 0.3% to 2%, and one
# night in 40 is up to 30% slower. In the last four nights, the first takes FACTOR times as long.
suite() {
    LC_ALL=C awk -v state="$1" -v factor="$2" '
        function uniform() { return (state = state * 48271 % 2147483647) / 2147483647 }
        BEGIN {
            print "name,label,seconds"
            for (b = 1; b <= 20; b++) {
                noise = 0.003 + 0.017 * uniform()
                for (night = 1; night <= 30; night++) {
                    time = exp(2 * noise * (uniform() + uniform() + uniform() - 1.5))
                    if (uniform() < 1 / 40) time *= 1 + 0.3 * uniform()
                    print "b" b ",n" night "," time * (b == 1 && night > 26 ? factor : 1)
                }
            }
        }'
}
