#!/bin/bash
# The ocean's speed and memory: 100 generations with the default parameters, unless said otherwise.
# The points of a ratio are in one sweep, whose rounds take them in turn, so that noise hits both.
# BASELINE, the absolute path of a shoal-ocean built from commit 86e955f, adds the gains over it.
# RELEASE, one built from 945e7a5, adds those of the loop without sharks.

# shellcheck source=../support/bench.bash
. "$(dirname "$0")/../support/bench.bash"

ROUNDS=${ROUNDS:-7}

# rate SWEEP KEY=VALUE...: cell updates a second.
rate() {
    cell "$1" rate "${@:2}"
}

# once KEY=VALUE...: the rows of one repetition.
once() {
    shoal ocean repeat=1 warmup=0 inspect=no "$@"
}

# The targets are for AVX2, so that is timed wherever it runs.
isa=avx2
best_isa=$(once size=3 | cells - isa_used)
once size=3 isa=$isa &>/dev/null || isa=$best_isa

one_core() {
    sweep core <<INI
[defaults]
workload = ocean
isa      = $isa
rounds   = $((3 * ROUNDS))
repeat   = 3
[default]
stencil = bytes, bits
[slow]
zip     = stencil, size
stencil = plain, bits
size    = 1024, 16384
rounds  = $ROUNDS
repeat  = 1
warmup  = 0
[odd]
width = 1000
[ages]
zip                = fish_breeding_age, shark_breeding_age, fish_lifespan, shark_lifespan
fish_breeding_age  = 3, 15
shark_breeding_age = 2, 23
fish_lifespan      = 7, 31
shark_lifespan     = 25, 31
INI
    local plain bits bytes
    plain=$(rate core stencil=plain)
    bytes=$(rate core stencil=bytes)
    bits=$(rate core stencil=bits width=1024 fish_lifespan=10)
    figure 'plain, million cells a second' "$(ratio "$plain" 1e6)"
    figure "bits ($isa), million cells a second" "$(ratio "$bits" 1e6)"
    figure 'bytes over plain, 1024^2' "$(ratio "$bytes" "$plain")" at-least 40
    figure 'bits over plain, 1024^2' "$(ratio "$bits" "$plain")" at-least 250
    figure 'bits, 16384^2 over 1024^2' "$(ratio "$(rate core width=16384)" "$bits")" at-least 0.9
    figure 'bits, width 1000 over 1024' "$(ratio "$(rate core width=1000)" "$bits")" at-least 0.85
    figure 'bits, ages 3, 2, 7, 25 over the defaults' \
        "$(ratio "$(rate core fish_lifespan=7)" "$bits")" at-least 0.8
    figure 'bits, ages 15, 23, 31, 31 (the costliest) over the defaults' \
        "$(ratio "$(rate core fish_lifespan=31)" "$bits")" at-least 0.8
}

# rate_of <ROWS: the median of one launch.
rate_of() {
    local rows
    rows=$(cat)
    ratio "$(cells - work rep=1 <<<"$rows")" "$(cells - seconds <<<"$rows" | median)"
}

# side_by_side KEY=VALUE...: the sum of the rates of two serial launches at once, a core each.
side_by_side() {
    local core
    for core in 0 1; do
        taskset -c "${cpus[core]}" shoal ocean "$@" | rate_of >"side-$core" &
    done
    wait
    LC_ALL=C awk '{ sum += $0 } END { print sum }' side-0 side-1
}

# two_cores SIZE REPEAT TARGET. A sweep never runs two launches at once, so this starts its own.
two_cores() {
    local point=(size="$1" repeat="$2" isa="$isa" inspect=no) round apart variant
    for ((round = 0; round < 3 * ROUNDS; round++)); do
        apart=$(side_by_side "${point[@]}")
        ratio "$(shoal ocean variant=openmp threads=2 "${point[@]}" | rate_of)" "$apart" \
            >>"openmp-$1"
        ratio "$(mpirun --bind-to none -n 2 shoal-ocean variant=mpi "${point[@]}" | rate_of)" \
            "$apart" >>"mpi-$1"
    done
    for variant in openmp mpi; do
        figure "$variant on two cores over two serial runs side by side, $1^2" \
            "$(median <"$variant-$1")" at-least "$3"
    done
}

# choice SIZE KEY=VALUE...: `auto` against the other halos and ISAs. `serial` would take no halo.
choice() {
    local isas=$isa
    [[ $best_isa == "$isa" ]] || isas+=", $best_isa"
    sweep "choice-$1" "${@:2}" <<INI
[defaults]
workload = ocean
variant  = openmp
size     = $1
[halos]
halo = auto, 4, 8, 16, 32
[isas]
isa = $isas
INI
    figure "auto over the best halo and ISA, $1^2" \
        "$(ratio "$(rate "choice-$1" halo=auto isa=auto)" \
            "$(cells "choice-$1/summary.csv" rate | LC_ALL=C sort -g | tail -n 1)")" at-least 0.95
}

# against DRIVER TARGET ROUNDS KEY=VALUE...: launches of this driver and of $BASELINE or $RELEASE, in turns.
against() {
    local point=("${@:4}" inspect=no) round
    figure "over $1, ${*:4}" "$(for ((round = 0; round < $3; round++)); do
        ratio "$(shoal ocean "${point[@]}" | rate_of)" "$("${!1}" "${point[@]}" | rate_of)"
    done | median)" at-least "$2"
}

# Each launch is new, so the set-up includes the first touch of its memory.
untimed_parts() {
    local round
    for ((round = 0; round < ROUNDS; round++)); do
        once size=4096 isa="$isa" >untimed.csv
        ratio "$({ cells untimed.csv setup_seconds && cells untimed.csv checksum_seconds; } |
            LC_ALL=C awk '{ sum += $0 } END { print sum }')" "$(cells untimed.csv seconds)"
    done | median
}

peak_bytes_a_cell() {
    command time -f %M -o peak-kib shoal ocean size=16384 steps=8 snapshots=8 census=8 repeat=1 \
        warmup=0 >peak.csv
    ratio "$(<peak-kib)" $((16384 * 16384 / 1024))
}

# instructions_a_cell STENCIL STEPS
instructions_a_cell() {
    valgrind --quiet --tool=callgrind --toggle-collect=ocean_advance --callgrind-out-file="$1.calls" \
        shoal-ocean stencil="$1" steps="$2" isa="$isa" repeat=1 warmup=0 inspect=no &>"$1.log"
    ratio "$(awk '$1 == "summary:" { print $2 }' "$1.calls")" $((1024 * 1024 * $2))
}

one_core

choice 64 rounds=$((3 * ROUNDS)) repeat=100
choice 256 rounds=$((3 * ROUNDS)) repeat=30
choice 1024 rounds=$((3 * ROUNDS)) repeat=5
choice 4096 rounds="$ROUNDS" repeat=2
choice 16384 rounds="$ROUNDS" repeat=1 warmup=0 steps=64

for each in $(printf '%s\n' "$isa" "$best_isa" | uniq); do
    target=1
    [[ $each != avx512 ]] || target=1.25
    if [[ -n ${BASELINE-} ]]; then
        against BASELINE $target $((3 * ROUNDS)) isa="$each" size=1024 repeat=10
        against BASELINE $target $((3 * ROUNDS)) isa="$each" size=8192 repeat=1
    fi
    if [[ -n ${RELEASE-} ]]; then
        against RELEASE 1.8 "$ROUNDS" isa="$each" size=1024 steps=10000 repeat=1
        against RELEASE 1 $((3 * ROUNDS)) isa="$each" size=1024 repeat=10
    fi
done

# One CPU of each core that this script may use.
mapfile -t cpus < <(lscpu --parse=CPU,CORE | awk -F, '!/^#/ && !seen[$2]++ { print $1 }' |
    while read -r cpu; do ! taskset -c "$cpu" true 2>/dev/null || echo "$cpu"; done)
if ((${#cpus[@]} >= 2)); then
    two_cores 4096 3 0.9
    two_cores 512 50 0.8
else
    echo 'ocean: the figures for two cores need two cores' >&2
fi

figure 'set-up and checksum over 100 generations, 4096^2' "$(untimed_parts)" at-most 1
figure 'bits, peak bytes a cell, 16384^2' "$(peak_bytes_a_cell)" at-most 2
bandwidth=$(shoal ocean size=16384 steps=0 repeat=1 warmup=0 ceiling=yes | cells - ceiling_bandwidth)
[[ -z $bandwidth ]] || figure "one core's bandwidth to memory, GB/s" "$(ratio "$bandwidth" 1e9)"
figure 'plain, instructions a cell' "$(instructions_a_cell plain 8)"
figure 'bytes, instructions a cell' "$(instructions_a_cell bytes 100)"
figure 'bits, instructions a cell' "$(instructions_a_cell bits 100)"
"$BIN/../tests/programs/ocean-balance"
