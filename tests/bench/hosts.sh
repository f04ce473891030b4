#!/bin/bash
# A simulated cluster of 1,000 nodes: which are named, and how long the report takes.
# shellcheck source=../support/bench.bash
. "$(dirname "$0")/../support/bench.bash"

"$BIN/../tests/hosts" -m slow -p /hosts/rates >rates.log
read -r alarms clusters found slow < <(awk '/ 1000 hosts:/ { print $4, $6, $10, $12 }' rates.log)
figure 'share of slow nodes that are named' "$(ratio "$found" "$slow")" at-least 1
figure 'share of healthy clusters that get a name' "$(ratio "$alarms" "$clusters")" at-most 0.05

"$BIN/../tests/programs/made-results" made 1000
sweep report <<INI
workload = command
command  = $BIN/shoal report made -o {launch_dir}/report
bind     = none
rounds   = 3
INI
figure 'seconds for the report' "$(cell report median)" at-most 5
