#!/bin/bash
# scale.sh FOLDER: runs FOLDER/ocean on simulated clusters, checks each checksum against a real
# serial run, and leaves scale.csv and the charts there. Each setting below can be overridden.
set -euo pipefail
shopt -s inherit_errexit

# shellcheck source=../support/environment.bash
. "$(dirname "$0")/../support/environment.bash"
cd "$1"

: "${RANKS:=16 64 256 1024}"
: "${HALOS:=1 2 4 8 auto}"   # for strips
: "${OTHERS:=blocks auto}"   # further decompositions, with halo auto
: "${STEPS:=32}"             # blocks trade their sides once in 32 generations
: "${SIZES:=1024 8192}"      # strong scaling: the grid's side
: "${SHARE:=2048x16}"        # weak scaling: one rank's columns and rows
: "${RATE:=3.5e9}"           # cell updates a second on one core
: "${CALL:=0.25e-6}"         # seconds of a core for each send or receive
: "${NETWORKS:=100:2 10:20}" # gigabits a second of each rank's link : microseconds end to end

# platform GIGABITS MICROSECONDS: a rank on each host, and a switch that is never the bottleneck.
platform() {
    cat <<XML
<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <cluster id="cluster" prefix="host" suffix="" radical="0-$((${RANKS##* } - 1))" speed="${RATE}f"
           bw="$1Gbps" lat="$(LC_ALL=C awk -v total="$2" 'BEGIN { print total / 2 }')us"/>
</platform>
XML
}

# simulate RANKS WIDTH HEIGHT HALO DECOMPOSITION
simulate() {
    smpirun -np "$1" -platform platform.xml --log=root.thres:error \
        --cfg=smpi/privatization:no --cfg=smpi/simulate-computation:no --cfg=smpi/host-speed:1f \
        --cfg=network/model:CM02 --cfg=network/crosstraffic:0 --cfg=network/TCP-gamma:0 \
        --cfg=smpi/ois:"0:$CALL:0" --cfg=smpi/or:"0:$CALL:0" --cfg=smpi/test:0 --cfg=smpi/wtime:0 \
        --cfg=smpi/async-small-thresh:0 --cfg=contexts/stack-size:256 \
        ./ocean "$2" "$3" "$STEPS" "${4/auto/0}" "$5"
}

declare -A serial_checksums

# point NETWORK SCALING RANKS WIDTH HEIGHT: a row of scale.csv for each way that the grid allows.
point() {
    local network=$1 scaling=$2 ranks=$3 width=$4 height=$5 grid=$4x$5 way halo result used seconds checksum columns
    : "${serial_checksums[$grid]:=$("$BIN/shoal-ocean" width="$width" height="$height" \
        steps="$STEPS" repeat=1 warmup=0 inspect=no | cells - checksum)}"
    for way in $ways; do
        halo=${way#*:}
        [[ $halo == auto ]] || ((halo <= height / ranks)) || continue
        result=$(simulate "$ranks" "$width" "$height" "$halo" "${way%:*}")
        IFS=, read -r used seconds checksum columns <<<"$result"
        if [[ $checksum != "${serial_checksums[$grid]}" ]]; then
            echo "$grid on $ranks ranks, $way: $result; serial: ${serial_checksums[$grid]}" >&2
            return 1
        fi
        echo "${network/:/,},$scaling,$width,$height,$ranks,$halo,$used,$seconds,$checksum" |
            LC_ALL=C awk -F, -v rate="$RATE" -v steps="$STEPS" -v rest="${way%:*},$columns" \
                '{ printf "%s,%.3f,%s\n", $0, $4 * $5 * steps / rate / $6 / $9, rest }'
    done
}

ways=
for halo in $HALOS; do ways+=" strips:$halo"; done
for decomposition in $OTHERS; do ways+=" $decomposition:auto"; done

{
    echo gigabits,microseconds,scaling,width,height,ranks,halo,halo_used,simulated_seconds,checksum,efficiency,decomposition,rank_columns
    for network in $NETWORKS; do
        platform "${network%:*}" "${network#*:}" >platform.xml
        for ranks in $RANKS; do
            for size in $SIZES; do
                point "$network" strong "$ranks" "$size" "$size"
            done
            point "$network" weak "$ranks" "${SHARE%x*}" $((${SHARE#*x} * ranks))
        done
    done
} | tee scale.csv

gnuplot -e "networks='$NETWORKS'; sizes='$SIZES'; share='$SHARE'; ways='$ways'; ranks='$RANKS'" \
    "$ROOT/tests/scale/scale.gp"
awk -F, -v size="${SIZES##* }" -v ranks="${RANKS##* }" '
    $3 == "strong" && $4 == size && $6 == ranks && $7 == "auto" {
        print "Simulated efficiency of " size "^2 on " ranks " ranks at " $1 " Gbit/s, " $12 ": " $11
    }' scale.csv >&2
echo "Every checksum matches the serial run. The times are simulated: $PWD/scale.png" >&2
