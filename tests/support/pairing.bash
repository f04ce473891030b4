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
