/* The probe of shoal.h, opened for the shipped kernels, which know nothing of drivers/. */
#pragma once

#include "drivers/harness/shoal.h"
#include "kernels/probe.h"

struct shoal_probe {
    struct probe kernel;
};
