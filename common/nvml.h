/* NVIDIA's management library. It is opened at run time, so that no build needs it. */
#pragma once

#include <glib.h>

struct nvml_device {
    void *handle;
    char name[96], uuid[96], pci_address[32]; /* each empty if unknown */
};

/* The struct nvml_device that this process may use, in order of PCI address, whatever
 * CUDA_VISIBLE_DEVICES says. None where the library or its driver is missing. */
GArray *nvml_devices(void);

/* The energy that a device has used since its driver was loaded. NaN if it does not say, as those
 * before Volta do not. */
double nvml_millijoules(void *handle);
