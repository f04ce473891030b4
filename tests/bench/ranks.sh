#!/bin/bash
# What checking the placement costs, from 1,000 simulated ranks to 10,000.
# shellcheck source=../support/bench.bash
. "$(dirname "$0")/../support/bench.bash"

for _ in {1..15}; do
    for ranks in 1000 10000; do "$BIN/../tests/programs/many-ranks" $ranks records >>$ranks.txt; done
done

# growth FIELD
growth() {
    ratio "$(cut -d ' ' -f "$1" 10000.txt | median)" "$(cut -d ' ' -f "$1" 1000.txt | median)"
}

figure "rank 0's CPU time, 10,000 ranks over 1,000" "$(growth 1)" at-most 1.2
figure "a rank's largest memory, the same" "$(growth 2)" at-most 1.2
figure "all ranks' CPU time, the same" "$(growth 3)" at-most 12
figure 'shoal-place --collect, the same' "$(growth 4)" at-most 12
