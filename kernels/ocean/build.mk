# The vector stencils are compiled like any source for the baseline, and once more for each ISA here.

ISA_FLAGS_avx2 := -mavx2 -DVECTOR_BYTES=32
ISA_FLAGS_avx512 := -mavx512f -mavx512bw -DVECTOR_BYTES=64
OCEAN_ISAS := $(if $(filter x86_64-%,$(shell $(CC) -dumpmachine 2>/dev/null)),avx2 avx512)

STENCIL_OBJECTS := $(BUILD)/obj/kernels/ocean/stencils
KERNEL_OBJECTS += $(foreach isa,$(OCEAN_ISAS), \
    $(STENCIL_OBJECTS)/bytes.$(isa).o $(STENCIL_OBJECTS)/bits.$(isa).o)

# NAME.ISA.o from NAME.c
$(STENCIL_OBJECTS)/%.o: kernels/ocean/stencils/$$(basename $$*).c $(BUILD)/gen/flags
	$(call step,compile,$(strip $< $(stem_isa))) $(COMPILE) $(OBJECT_CFLAGS) \
	    $(addprefix -DISA=,$(stem_isa)) $(ISA_FLAGS_$(stem_isa)) -MMD -MP -c $< -o $@
stem_isa = $(subst .,,$(suffix $*))

# Left to itself, GCC moves operations down to where they are used and runs out of registers.
KEEP_ORDER := $(shell $(CC) -Werror -fno-tree-ter -fno-tree-reassoc -E - </dev/null >/dev/null 2>&1 \
    && echo -fno-tree-ter -fno-tree-reassoc)
$(STENCIL_OBJECTS)/bits%o: OBJECT_CFLAGS += $(KEEP_ORDER)
$(STENCIL_OBJECTS)/plain.o: OBJECT_CFLAGS += -fno-tree-vectorize -fno-tree-slp-vectorize

# For the tests: the 512-bit code without its ISA flag, so that any processor can check it.
ISA_FLAGS_wide := -DVECTOR_BYTES=64 -Wno-psabi
$(BUILD)/tests/ocean_stencils: $(STENCIL_OBJECTS)/bytes.wide.o $(STENCIL_OBJECTS)/bits.wide.o
