# The vector stencils are compiled like any source for the baseline, and once more for each build here.

AVX512_FLAGS := -mavx512f -mavx512bw -mavx512dq -mavx512vl -DISA=avx512 -DAVX512 -DVECTOR_REGISTERS=32
BUILD_FLAGS_avx2 := -mavx2 -DISA=avx2 -DVECTOR_BYTES=32 -DVECTOR_REGISTERS=16
BUILD_FLAGS_avx512 := $(AVX512_FLAGS) -DVECTOR_BYTES=64
BUILD_FLAGS_avx512vbmi2 := $(BUILD_FLAGS_avx512) -mavx512vbmi2
BUILD_FLAGS_avx512vl := $(AVX512_FLAGS) -DVECTOR_BYTES=32
STENCIL_BUILDS := $(if $(filter x86_64-%,$(shell $(CC) -dumpmachine 2>/dev/null)), \
    bytes.avx2 bytes.avx512 bits.avx2 bits.avx512 bits.avx512vbmi2 bits.avx512vl)

STENCILS := $(BUILD)/obj/kernels/ocean/stencils
KERNEL_OBJECTS += $(STENCIL_BUILDS:%=$(STENCILS)/%.o)

# `make scale` links these into a shared object.
STENCIL_OBJECTS := $(filter $(STENCILS)/%,$(KERNEL_OBJECTS))
$(STENCIL_OBJECTS): OBJECT_CFLAGS += -fPIC

# NAME.BUILD.o from NAME.c
$(STENCILS)/%.o: kernels/ocean/stencils/$$(basename $$*).c $(CONFIGURED)
	$(call compile,$(stem_build)) $(addprefix -DBUILD=,$(stem_build)) $(BUILD_FLAGS_$(stem_build))
stem_build = $(subst .,,$(suffix $*))

# Left to itself, GCC moves operations down to where they are used and runs out of registers.
KEEP_ORDER := $(shell $(CC) -Werror -fno-tree-ter -fno-tree-reassoc -E - </dev/null >/dev/null 2>&1 \
    && echo -fno-tree-ter -fno-tree-reassoc)
$(STENCILS)/bits%o: OBJECT_CFLAGS += $(KEEP_ORDER)
$(STENCILS)/plain.o: OBJECT_CFLAGS += -fno-tree-vectorize -fno-tree-slp-vectorize

# For the tests: 512-bit columns without AVX-512, so that any processor can check it.
BUILD_FLAGS_wide := -DISA=wide -DVECTOR_BYTES=64 -DVECTOR_REGISTERS=32 -Wno-psabi
$(BUILD)/tests/ocean_stencils: $(STENCILS)/bytes.wide.o $(STENCILS)/bits.wide.o
$(BUILD)/tests/ocean_variants: $(STENCILS)/bits.wide.o
