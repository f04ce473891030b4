# Pretend GPUs, since test machines have none.

unset {CUDA,ROCR,HIP}_VISIBLE_DEVICES GPU_DEVICE_ORDINAL ZE_AFFINITY_MASK CUDA_DEVICE_ORDER

# pretend_gpus VENDOR_ID: a machine of two packages with four cores each, where the GPUs 0 to 3 lie
# with the cores 6-7, 2-3, 4-5 and 0-1. The card on bus 9 only drives a screen.
pretend_gpus() {
    local package pair core index=0 buses=(4 2 3 1)
    sets() {
        printf 'cpuset="%#x" complete_cpuset="%#x" nodeset="0x1" complete_nodeset="0x1"' "$1" "$1"
    }
    card() {
        echo "<object type=\"PCIDev\" pci_busid=\"0000:0$1:00.0\" pci_type=\"0302 [$2:0001] [0000:0000] 00\">"
        echo "<object type=\"OSDev\" name=\"gpu$1\" osdev_type=\"1\"><info name=\"GPUModel\" value=\"Pretend 1\"/>"
        echo "<info name=\"NVIDIAUUID\" value=\"GPU-$1$1$1$1\"/></object></object>"
    }
    {
        echo '<?xml version="1.0" encoding="UTF-8"?>' && echo '<topology version="2.0">'
        echo "<object type=\"Machine\" $(sets 255) allowed_cpuset=\"0xff\" allowed_nodeset=\"0x1\">"
        echo "<object type=\"NUMANode\" os_index=\"0\" $(sets 255)/>"
        for package in 0 1; do
            echo "<object type=\"Package\" $(sets $((15 << 4 * package)))>"
            for pair in $((2 * package)) $((2 * package + 1)); do
                echo "<object type=\"L3Cache\" $(sets $((3 << 2 * pair))) depth=\"3\" cache_type=\"0\">"
                for core in $((2 * pair)) $((2 * pair + 1)); do
                    echo "<object type=\"Core\" $(sets $((1 << core)))>"
                    echo "<object type=\"PU\" os_index=\"$core\" $(sets $((1 << core)))/></object>"
                done
                card "${buses[index++]}" "$1"
                echo '</object>'
            done
            echo '</object>'
        done
        card 9 1a03
        echo '</object></topology>'
    } >gpus.xml
    export HWLOC_XMLFILE=$PWD/gpus.xml
}

# Builds a STAND-IN for NVIDIA's library: two cards, which draw 100 W and 1,000 W.
pretend_nvml() {
    mkdir nvml
    "${CC:-cc}" -shared -fPIC -xc - -o nvml/libnvidia-ml.so.1 <<'END'
#include <stdio.h>
#include <time.h>
static int watts[] = {100, 1000};
int nvmlInit_v2(void) { return 0; }
int nvmlDeviceGetCount_v2(unsigned *count) { *count = 2; return 0; }
int nvmlDeviceGetHandleByIndex_v2(unsigned i, int **card) { *card = watts + i; return 0; }
int nvmlDeviceGetName(int *card, char *name, unsigned size) { snprintf(name, size, "Stand-in"); return 0; }
int nvmlDeviceGetUUID(int *card, char *id, unsigned size) { snprintf(id, size, "GPU-%d-a", *card); return 0; }
int nvmlDeviceGetTotalEnergyConsumption(int *card, unsigned long long *millijoules) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    *millijoules = *card * (now.tv_sec * 1e3 + now.tv_nsec / 1e6);
    return 0;
}
END
    export LD_LIBRARY_PATH=$PWD/nvml${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
}
