# Builds Shoal into $(BUILD)/bin. Sources are found by where they lie; docs/architecture.md has
# the rules.

VERSION := 0.1.0
BUILD ?= build
CFLAGS ?= -O2 -g
SOURCE_FOLDERS := .ci analysis cli common configs drivers examples jobs kernels mk share tests

.PHONY: all demo clean FORCE
.DELETE_ON_ERROR:
.SECONDARY:
.SECONDEXPANSION:
MAKEFLAGS += --no-builtin-rules --no-print-directory
all:

comma := ,
quoted = '$(subst ','\'',$(1))'

include mk/dependencies.mk

WARNINGS := -Wall -Wextra -Wshadow -Wconversion -Wstrict-prototypes -Wmissing-prototypes \
    -Wwrite-strings -Wformat=2 -Wundef -Wvla
SOURCE_FLAGS = -std=c11 -D_GNU_SOURCE -I. -fopenmp $(WARNINGS) $(DEPENDENCY_CFLAGS) $(CPPFLAGS)
COMPILE = $(CC) $(SOURCE_FLAGS) $(CFLAGS)
LINK = $(CC) -fopenmp $(CFLAGS) $(LDFLAGS) -Wl,--as-needed
KERNEL_CFLAGS ?= -O3

# Starts a recipe: makes the target's folder and prints one short line, or with V=1 the command.
step = @mkdir -p $(@D) && $(if $(V),set -x,echo '$(1) $(or $(2),$@)') &&
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(sort $(wildcard $(1))))

# Each kernels/WORKLOAD/NAME.c is a variant; what variants share lies in folders below them.
WORKLOADS := $(patsubst kernels/%/,%,$(wildcard kernels/*/))
KERNEL_OBJECTS := $(call objects,kernels/*/*.c kernels/*/*/*.c) \
    $(WORKLOADS:%=$(BUILD)/gen/%_variants.o)
-include $(wildcard kernels/*/build.mk)

# Each drivers/NAME.c, drivers/NAME/ or cli/NAME/ is the program shoal-NAME, but for these.
PROGRAM_LIBRARIES := drivers/harness drivers/rank cli/terminal
NOT_PROGRAMS := shoal $(notdir $(PROGRAM_LIBRARIES)) $(UNBUILT_PROGRAMS)
PROGRAM_NAMES := $(filter-out $(NOT_PROGRAMS), \
    $(sort $(foreach file,$(wildcard drivers/*.c drivers/*/*.c cli/*/*.c), \
        $(basename $(word 2,$(subst /, ,$(file)))))))
PROGRAMS := $(PROGRAM_NAMES:%=$(BUILD)/bin/shoal-%) $(BUILD)/bin/shoal-place \
    $(if $(wildcard cli/shoal/main.c),$(BUILD)/bin/shoal)

EMBEDDED := $(sort $(wildcard analysis/charts/*.gp analysis/*/*.css configs/*.ini configs/recipes/*))
LIBRARY_OBJECTS := $(KERNEL_OBJECTS) $(BUILD)/gen/embedded.o $(BUILD)/gen/build_info.o \
    $(call objects,common/*.c common/*/*.c jobs/*/*.c analysis/*.c analysis/*/*.c) \
    $(call objects,$(addsuffix /*.c,$(filter-out $(UNBUILT_PROGRAMS:%=cli/%),$(PROGRAM_LIBRARIES))))
LIBRARY := $(BUILD)/libshoal.a

all: $(PROGRAMS)

$(BUILD)/bin/shoal: $(call objects,cli/shoal/*.c) $(LIBRARY)
	$(call step,link) $(LINK) $^ $(DEPENDENCY_LIBS) -o $@

$(BUILD)/bin/shoal-%: $$(call objects,drivers/$$*.c drivers/$$*/*.c drivers/rank/$$*/*.c cli/$$*/*.c) \
    $(LIBRARY)
	$(call step,link) $(LINK) $^ $(DEPENDENCY_LIBS) -o $@

# A thin archive keeps paths, so objects of one name from two folders can both be in it.
$(LIBRARY): $(LIBRARY_OBJECTS)
	@rm -f $@
	@$(AR) rcsT $@ $^

$(KERNEL_OBJECTS): | $(CONFIGURED)
$(BUILD)/obj/kernels/%.o: OBJECT_CFLAGS += $(KERNEL_CFLAGS)
$(BUILD)/obj/%.o: %.c $(CONFIGURED)
	$(call step,compile,$<) $(COMPILE) $(OBJECT_CFLAGS) -MMD -MP -c $< -o $@

include $(filter-out $(MAKEFILE_LIST),$(sort $(wildcard mk/*.mk)))

demo: all
	$(BUILD)/bin/shoal run configs/quick.ini

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD)/obj $(BUILD)/gen $(BUILD)/lint -name '*.d' 2>/dev/null)
