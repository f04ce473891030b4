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

games=${FILL_GAMES:-1000}
shoal game strategy=fill games="$games" repeat=1 warmup=0 inspect=no >fill.csv
moves=$(cells fill.csv work)
figure "fill, boards filled of $games" "$(cells fill.csv full_boards)" at-least "$games"
figure 'fill, mean moves' "$(ratio "$moves" "$games")" at-most 60000
figure 'fill, microseconds a move' "$(ratio "$(cells fill.csv seconds)" "$(ratio "$moves" 1e6)")" \
    at-most 5
