/* NVIDIA's management library. Its functions return 0 for success. */
#include "common/nvml.h"

#include <dlfcn.h>
#include <math.h>
#include <stdbool.h>

/* nvmlPciInfo_t. */
struct nvml_pci {
    char short_address[16];
    unsigned domain, bus, device, device_id, subsystem_id;
    char address[32];
};

static void *find(const char *name) {
    static void *library;
    library = library ? library : dlopen("libnvidia-ml.so.1", RTLD_LAZY);
    return library ? dlsym(library, name) : NULL;
}

static void describe(struct nvml_device *device) {
    int (*const get_name)(void *, char *, unsigned) = find("nvmlDeviceGetName");
    int (*const get_uuid)(void *, char *, unsigned) = find("nvmlDeviceGetUUID");
    int (*const get_pci)(void *, struct nvml_pci *) = find("nvmlDeviceGetPciInfo_v3");
    struct nvml_pci pci = {0};
    if (get_name)
        get_name(device->handle, device->name, sizeof device->name);
    if (get_uuid)
        get_uuid(device->handle, device->uuid, sizeof device->uuid);
    if (get_pci && get_pci(device->handle, &pci) == 0)
        g_strlcpy(device->pci_address, pci.address, sizeof device->pci_address);
}

GArray *nvml_devices(void) {
    int (*const init)(void) = find("nvmlInit_v2");
    int (*const get_count)(unsigned *) = find("nvmlDeviceGetCount_v2");
    int (*const get_handle)(unsigned, void **) = find("nvmlDeviceGetHandleByIndex_v2");
    GArray *devices = g_array_new(false, false, sizeof(struct nvml_device));
    unsigned count = 0;
    if (!init || !get_count || !get_handle || init() != 0 || get_count(&count) != 0)
        return devices;
    for (unsigned i = 0; i < count; i++) {
        struct nvml_device device = {0};
        if (get_handle(i, &device.handle) != 0)
            continue;
        describe(&device);
        g_array_append_val(devices, device);
    }
    return devices;
}

double nvml_millijoules(void *handle) {
    int (*const get)(void *, unsigned long long *) = find("nvmlDeviceGetTotalEnergyConsumption");
    unsigned long long millijoules = 0;
    return get && handle && get(handle, &millijoules) == 0 ? (double)millijoules : NAN;
}
