# make scale: the ocean's `mpi` variant on up to 1,024 ranks simulated by SimGrid, with charts.

SCALE := $(BUILD)/scale

# The stencils make no MPI calls, so only the rest is compiled with SimGrid's MPI. What comes
# out is a shared object.
SIMULATED_SOURCES := tests/scale/simulated.c kernels/ocean/mpi.c $(wildcard kernels/ocean/core/*.c)
SIMULATED_STENCILS := $(filter $(STENCIL_OBJECTS)/%,$(KERNEL_OBJECTS))
$(SIMULATED_STENCILS): OBJECT_CFLAGS += -fPIC

$(SCALE)/ocean: $(SIMULATED_SOURCES) $(SIMULATED_STENCILS) \
    $(wildcard kernels/ocean/*.h kernels/ocean/*/*.h) | needs-scale
	$(call step,link) smpicc -std=c11 -D_GNU_SOURCE -I. -O3 $(filter %.c %.o,$^) -o $@

.PHONY: scale
scale: $(SCALE)/ocean $(BUILD)/bin/shoal-ocean
	@BIN=$(call quoted,$(abspath $(BUILD))/bin) bash tests/scale/scale.sh $(call quoted,$(abspath $(SCALE)))
