#!/usr/bin/env bats
# Which GPUs and cores the ranks get, on PRETEND machines.
# shellcheck disable=SC2016,SC2030,SC2031,SC2154 # programs and tests have their own variables; bats sets stderr

load ../support/common
load ../support/harness
load ../support/gpus

# place RANKS KEY...: starts that many ranks as mpirun would, and prints what --collect does. Each
# leaves its variables in a file seen.RANK. $OWN_POOLS gives each the GPU of its number alone.
place() {
    local rank pids=()
    rm -rf notes seen.*
    for ((rank = 0; rank < $1; rank++)); do
        env ${OWN_POOLS:+CUDA_VISIBLE_DEVICES=$((rank % OWN_POOLS))} \
            OMPI_COMM_WORLD_{,LOCAL_}RANK=$rank OMPI_COMM_WORLD_{,LOCAL_}SIZE="$1" \
            shoal-place record=notes ranks="$1" "${@:2}" -- sh -c \
            "env | grep -E '_DEVICE|^ZE_' | sort | xargs >seen.$rank" &
        pids+=($!)
    done
    for rank in "${pids[@]}"; do wait "$rank" || return; done
    shoal-place --collect record=notes ranks="$1" "${@:2}" | sed "s/$HOSTNAME: //g; s/ (simulated)//"
}

@test "each rank sees its own GPU, and runs on the cores nearest to it" {
    pretend_gpus 10de
    run -0 place 4 gpus=4 threads=2
    assert_line 'placement=6-7,2-5,0-1 ... gpu_placement=0-3,gpu_model=Pretend 1,'
    assert_equal "$(<seen.2)" 'CUDA_DEVICE_ORDER=PCI_BUS_ID CUDA_VISIBLE_DEVICES=2'
    run -0 place 4 gpus=2 ranks_per_gpu=2
    assert_line 'placement=6-7,2-3 ... gpu_placement=0*2,1*2"'
    # Cores that do not fit beside a GPU come from its package.
    run -0 place 2 gpus=2 threads=3
    assert_line 'placement=4,6-7,0,2-3 ... gpu_placement=0-1 (far cores)'
    run -0 place 1 gpus=2 threads=4
    assert_line 'placement=2-3,6-7 ... gpu_placement={0,1}"'
    run -0 place 2 gpus=2 gpu_bind=none
    assert_line 'placement=0-1, ... gpu_placement={0,1}*2"'
    assert_contains "$(<seen.1)" CUDA_VISIBLE_DEVICES=0,1
    run -0 place 2
    assert_equal "$(<seen.1)" ''
    refute_output gpu
}

@test "the inherited list is the pool, and only one vendor's variable is left" {
    pretend_gpus 10de
    CUDA_VISIBLE_DEVICES=3,GPU-22,0 run -0 place 2 gpus=2
    assert_line 'placement=0,2 ... gpu_placement=3,{GPU-22}'
    assert_contains "$(<seen.1)" CUDA_VISIBLE_DEVICES=GPU-22
    OWN_POOLS=2 run -0 place 2 gpus=2
    assert_output gpu_placement=0-1

    export {CUDA,ROCR}_VISIBLE_DEVICES=2,3 GPU_DEVICE_ORDINAL=2,3 ZE_AFFINITY_MASK=2,3
    pretend_gpus 1002
    run -0 place 2 gpus=2
    assert_equal "$(<seen.1)" ROCR_VISIBLE_DEVICES=3
    pretend_gpus 8086
    run -0 place 2 gpus=2
    assert_line 'ZE_AFFINITY_MASK=3 ... ZE_ENABLE_PCI_ID_DEVICE_ORDER=1' "$(<seen.1)"
    unset HWLOC_XMLFILE CUDA_VISIBLE_DEVICES
    pretend_nvml
    # On the real machine hwloc loads its plug-ins, and one of those leaks.
    ASAN_OPTIONS=${ASAN_OPTIONS-}:detect_leaks=0 run -0 place 2 gpus=2
    assert_output 'gpu_placement=0-1,gpu_model=Stand-in'
    assert_equal "$(<seen.1)" 'CUDA_DEVICE_ORDER=PCI_BUS_ID CUDA_VISIBLE_DEVICES=1'
}

@test "a GPU that is shared, idle or missing fails the launch" {
    local pool
    pretend_gpus 10de
    for pool in 2 2,2 2,7 2,-1,0; do
        CUDA_VISIBLE_DEVICES=$pool run -1 place 2 gpus=2
        assert_line "rank 1 would share GPU ... it inherited CUDA_VISIBLE_DEVICES=$pool."
        [[ ! -e seen.0 ]]
    done
    CUDA_VISIBLE_DEVICES=2 run -1 place 2 gpus=2 gpu_bind=none
    assert_output 'would share GPU'
    OWN_POOLS=2 run -1 place 3 gpus=3
    assert_output 'rank 2 would share GPU'
    for pool in -1 '' NoDevFiles; do
        CUDA_VISIBLE_DEVICES=$pool run -1 place 1 gpus=1
        assert_output 'has no GPU'
    done
    run -1 place 2 gpus=3
    assert_output 'gpus=3 was asked for, but the 2 ranks are on 2'
    run -1 place 1 gpus=5
    assert_line 'gpus=5 was asked for, but the one rank has 4'
}

@test "a sweep gives GPUs to programs with and without MPI" {
    pretend_gpus 10de
    shoal run workload=command 'command=printenv CUDA_VISIBLE_DEVICES' parallel=serial,mpi gpus=2 \
        'env.CUDA_VISIBLE_DEVICES="3,1"' rounds=1 --no-report -o out
    assert_equal "$(cells out/timings.csv gpu_placement,gpu_model | sed 's/.*: //' | paste -sd /)" \
        '{3,1}:Pretend 1/3,1:Pretend 1'
}

# driver KEY METRIC: a user's driver with these names. Each rank says what it sees as MPI starts.
driver() {
    cat >driver.c <<END
#include <mpi.h>
#include <shoal.h>
#include <stdio.h>
#include <stdlib.h>
int MPI_Init_thread(int *argc, char ***argv, int wanted, int *level) {
    fprintf(stderr, "sees %s\n", getenv("CUDA_VISIBLE_DEVICES"));
    return PMPI_Init_thread(argc, argv, wanted, level);
}
static const struct shoal_key keys[] = {$1, {0}};
static const struct shoal_metric metrics[] = {{"$2", SHOAL_REAL}, {0}};
static bool variant_at(size_t i, struct shoal_variant *v) {
    *v = (struct shoal_variant){"only", "", SHOAL_RANKS};
    return i == 0;
}
static struct shoal_trial *create(struct shoal_point *p) { return (void *)p; }
static void run(struct shoal_trial *t, struct shoal_probe *p) {}
static bool finish(struct shoal_trial *t, struct shoal_point *p) { shoal_set_real(p, "$2", 7); return true; }
int main(int argc, char **argv) {
    return shoal_main(&(struct shoal_workload){.name = "own", .keys = keys, .metrics = metrics,
        .variant_at = variant_at, .create = create, .run = run, .finish = finish}, argc, argv);
}
END
    # shellcheck disable=SC2046
    cc driver.c $(PKG_CONFIG_PATH=$BIN/../lib/pkgconfig pkg-config --cflags --libs shoal) -o driver
}

@test "a user's kernel has its GPU before MPI starts" {
    pretend_gpus 10de
    driver '{"n"}' energy
    CUDA_VISIBLE_DEVICES=1,0 run -0 --separate-stderr ranks 2 ./driver gpus=2 repeat=1
    assert_equal "$(sort <<<"$stderr" | xargs)" 'sees 0 sees 1'
    assert_equal "$(first gpus,placement,gpu_placement)" "2:$HOSTNAME: 2,6 (simulated):$HOSTNAME: 1,0"
    run -1 ./driver gpus=2
    assert_output 'gpus=2 was asked for'
}

@test "a driver's own gpus and energy stay its own" {
    driver '{"gpus", .fallback = "3"}, {"energy", SHOAL_FLAG, .fallback = "yes"}' gpu_placement
    run -0 --separate-stderr ./driver repeat=1
    assert_equal "$(first gpus,energy,gpu_placement) $stderr" '3:yes:7 sees (null)'
    refute_output energy_note
    shoal run workload=./driver gpus=5 rounds=1 repeat=1 --no-report -o keys
    assert_equal "$(cells keys/timings.csv gpus,ranks,status)" 5:1:ok
    run -1 grep energy_note keys/timings.csv

    driver '{"n"}' energy
    shoal run workload=./driver energy=yes rounds=1 repeat=1 --no-report -o metric
    assert_contains "$(cells metric/timings.csv energy,energy_note)" '7:no energy figure'
    driver '{"n"}' energy_joules
    run -0 --separate-stderr ./driver energy=yes repeat=1
    assert_equal "$(first energy_joules)" 7
    refute_output energy_note
}
