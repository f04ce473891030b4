#!/bin/bash
# How long `shoal report` takes on a million rows, charts included, and on ten times as many.
# shellcheck source=../support/bench.bash
. "$(dirname "$0")/../support/bench.bash"

# rows ROUNDS: 100 points in the columns of timings.csv, with 100 repetitions a launch.
rows() {
    LC_ALL=C awk -v rounds="$1" 'BEGIN {
        print "experiment,workload,variant,label,size,steps,nodes,cores,ranks,threads," \
            "round,rep,seconds,work,checksum,status"
        for (round = 1; round <= rounds; round++)
            for (point = 0; point < 100; point++) {
                size = 256 * 2 ^ (point % 5)
                cores = 2 ^ int(point % 25 / 5)
                keys = "e,w,v" int(point / 25) ",," size ",100,1," cores ",1," cores "," round
                seconds = 1e-8 * size * size * (0.05 + 0.95 / cores)
                for (rep = 1; rep <= 100; rep++)
                    printf "%s,%d,%.9f,%d,0x%x,ok\n", keys, rep, seconds * (1 + rand() / 20), size * size, size
            }
    }'
}

rows 100 >1.csv
rows 1000 >10.csv
sweep report <<INI
[report]
workload       = command
command        = $BIN/shoal report {param.millions}.csv -o {launch_dir}/report
param.millions = 1, 10
bind           = none
rounds         = 1
INI
rm 1.csv 10.csv

one=$(cell report median param.millions=1)
figure 'seconds for a million rows' "$one" at-most 5
figure 'ten million rows over one million' "$(ratio "$(cell report median param.millions=10)" "$one")" at-most 12

awk 'BEGIN {
    print "variant,cores,seconds"
    for (i = 0; i < 10000; i++)
        print "v" i ",1," 2 + i "\nv" i ",2," 1 + i
}' >series.csv
sweep baseline <<INI
[baseline]
workload   = command
command    = $BIN/shoal report series.csv --{param.flag} -o {launch_dir}/report
param.flag = decimal=point, baseline=cores=1
bind       = none
rounds     = 3
INI
figure '--baseline on 10,000 series over none' "$(ratio \
    "$(cell baseline median param.flag=baseline=cores=1)" \
    "$(cell baseline median param.flag=decimal=point)")" at-most 2
