#!/bin/bash
# Delamain's two searches on the 30 by 30 board.

# shellcheck source=../support/bench.bash
. "$(dirname "$0")/../support/bench.bash"

sweep searches <<INI
[searches]
workload = game
variant  = bfs, bitbfs
size     = 30
games    = 16
cores    = 1
budget   = 4s
INI

bfs=$(cell searches rate variant=bfs)
bitbfs=$(cell searches rate variant=bitbfs)
figure 'bfs, nanoseconds a move' "$(ratio 1e9 "$bfs")"
figure 'bitbfs, nanoseconds a move' "$(ratio 1e9 "$bitbfs")"
figure 'bitbfs over bfs, 30 by 30' "$(ratio "$bitbfs" "$bfs")" at-least 5

shoal game games=1000 repeat=1 warmup=0 inspect=no >lengths.csv
figure 'mean final length of a lone snake, 1,000 games' "$(cells lengths.csv mean_length)"
