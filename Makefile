# Builds Shoal into $(BUILD). Sources are found by where they lie; docs/architecture.md has the
# rules. The other goals are in mk/: dependencies.mk, tests.mk, lint.mk and install.mk.

VERSION := 0.1.0
BUILD ?= build
CFLAGS ?= -O2 -g
KERNEL_CFLAGS ?= -O3
SOURCE_FOLDERS := .ci analysis cli common configs drivers examples jobs kernels mk share tests

.PHONY: all demo docs clean FORCE
.DELETE_ON_ERROR:
.SECONDEXPANSION:
MAKEFLAGS += --no-builtin-rules --no-print-directory
all:

comma := ,
quoted = '$(subst ','\'',$(1))'

include mk/dependencies.mk

# Commands

WARNINGS := -Wall -Wextra -Wshadow -Wconversion -Wstrict-prototypes -Wmissing-prototypes \
    -Wwrite-strings -Wformat=2 -Wundef -Wvla
SOURCE_FLAGS = -std=c11 -D_GNU_SOURCE -I. -fopenmp $(WARNINGS) $(DEPENDENCY_CFLAGS) $(CPPFLAGS)
COMPILE = $(CC) $(SOURCE_FLAGS) $(CFLAGS)
LINK = $(CC) -fopenmp $(CFLAGS) $(LDFLAGS) -Wl,--as-needed
LINK_LIBS = $(DEPENDENCY_LIBS)

# Starts a recipe: makes the target's folder and prints one short line, or with V=1 the command.
step = @mkdir -p $(@D) && $(if $(V),set -x,echo '$(1) $(or $(2),$@)') &&

# Whole recipes. A target adds its own flags in OBJECT_CFLAGS, LINK_FLAGS or LINK_LIBS.
compile = $(call step,compile,$(strip $< $(1))) $(COMPILE) $(OBJECT_CFLAGS) -MMD -MP -c $< -o $@
link = $(call step,link) $(LINK) $(LINK_FLAGS) $(filter %.o,$^) $(filter %.a,$^) $(LINK_LIBS) -o $@
# A thin archive keeps paths, so objects of one name from two folders can both be in it.
archive = @mkdir -p $(@D) && rm -f $@ && $(AR) rcsT $@ $(filter %.o,$^)
# Replaces the target with what a command prints only if that differs, so nothing rebuilds in vain.
refresh = @mkdir -p $(@D) && { $(1); } >$@.new && { cmp -s $@.new $@ && rm $@.new || mv $@.new $@; }

# Sources and objects

TREE := $(sort $(shell find -L $(wildcard $(SOURCE_FOLDERS)) -name '.?*' -prune -o \
    -path tests/data -prune -o \( -name '*.c' -o -name '*.gp' -o -name '*.css' \) -print))
SOURCES := $(filter %.c,$(TREE))

# $(call objects,PATTERN...): the objects of the sources that match. A % spans folders.
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(filter $(1),$(SOURCES)))

# Every object depends on this, and so is rebuilt when a flag changes.
CONFIGURED := $(BUILD)/gen/configured
KERNEL_MAKEFILES := $(wildcard kernels/*/build.mk)
$(CONFIGURED): $(BUILD)/gen/flags Makefile $(KERNEL_MAKEFILES)
	@$(call dependencies,check build) && touch $@

$(BUILD)/gen/flags: FORCE
	$(call refresh,echo $(call quoted,$(COMPILE) $(KERNEL_CFLAGS) $(LDFLAGS) $(DEPENDENCY_LIBS)))

# Every library depends on this, and so all is linked again when a source is deleted or renamed.
SOURCE_LIST := $(BUILD)/gen/sources
$(SOURCE_LIST): FORCE
	$(call refresh,printf '%s\n' $(SOURCES))

$(BUILD)/obj/%.o: %.c $(CONFIGURED)
	$(compile)

$(BUILD)/gen/%.o: $(BUILD)/gen/%.c $(CONFIGURED)
	$(compile)

# Kernels. Each kernels/WORKLOAD/NAME.c is a variant; what variants share lies in folders below.

REGISTRIES := $(patsubst kernels/%/,$(BUILD)/gen/%_variants.c,$(wildcard kernels/*/))
KERNEL_OBJECTS := $(call objects,kernels/%) $(REGISTRIES:.c=.o)
$(BUILD)/obj/kernels/%.o: OBJECT_CFLAGS += $(KERNEL_CFLAGS)
include $(KERNEL_MAKEFILES)

$(REGISTRIES): $(BUILD)/gen/%_variants.c: FORCE
	$(call refresh,mk/generate.sh registry $* $(sort $(basename $(notdir $(wildcard kernels/$*/*.c)))))

# What the programs carry inside them: files, so that they work from any prefix, and how they were
# built, which results record.

EMBEDDED := $(sort $(filter analysis/%.gp analysis/%.css,$(TREE)) $(wildcard configs/*.ini \
    configs/recipes/* examples/*.c $(addprefix examples/kernel/,Makefile *.* variants/*.c)))

$(BUILD)/gen/embedded.c: FORCE
	$(call refresh,mk/generate.sh embedded $(EMBEDDED))

$(BUILD)/gen/build_info.c: FORCE $(CONFIGURED)
	$(call refresh,mk/generate.sh build_info $(VERSION) $(call quoted,$(CC)) \
	    $(call quoted,$(CFLAGS); kernels $(KERNEL_CFLAGS)) $(call quoted,$(MPI_CFLAGS)))

# The archive that every program and test links with. SHARED_OBJECTS may also go into libshoal.so.

RANK_OBJECTS := $(filter-out \
    $(call objects,$(addprefix drivers/rank/,lines/% place/% profile/% sampler/% trace/%)), \
    $(call objects,drivers/rank/%))
SHARED_OBJECTS := $(call objects,common/% drivers/harness/%) $(RANK_OBJECTS) $(BUILD)/gen/build_info.o
$(SHARED_OBJECTS): private OBJECT_CFLAGS += -fPIC -fno-semantic-interposition

# A sanitizer's build that tests only a part of the tree names the starts of those paths in PARTS.
in_parts = $(if $(PARTS),$(filter $(foreach part,$(PARTS),$(BUILD)/obj/$(part)% $(BUILD)/$(part)%),$(1)),$(1))

LIBRARY := $(BUILD)/libshoal.a
$(LIBRARY): $(SOURCE_LIST) $(call in_parts,$(KERNEL_OBJECTS) $(SHARED_OBJECTS) $(BUILD)/gen/embedded.o \
    $(call objects,analysis/% jobs/% $(if $(NCURSES),cli/terminal/%)))
	$(archive)

# Programs. Each drivers/NAME.c, drivers/NAME/ or cli/NAME/ is shoal-NAME, but for those left out here.

PROGRAM_NAMES := $(filter-out shoal harness rank terminal $(UNBUILT_PROGRAMS),$(sort \
    $(foreach file,$(filter cli/% drivers/%,$(SOURCES)),$(basename $(word 2,$(subst /, ,$(file)))))))
PROGRAMS := $(addprefix $(BUILD)/bin/,shoal shoal-place shoal-example $(PROGRAM_NAMES:%=shoal-%))
program_objects = $(call objects,drivers/$(1).c drivers/$(1)/% cli/$(1)/%)

all: $(PROGRAMS) $(BUILD)/gen/programs
$(PROGRAMS): $$(call program_objects,$$(patsubst shoal-%,%,$$(@F))) $(LIBRARY)
	$(link)

$(BUILD)/bin/shoal-place: $(call objects,drivers/rank/place/%)
# A child that looked a symbol up would load our libraries' tables into its program's peak memory.
$(BUILD)/bin/shoal-place $(BUILD)/bin/shoal-supervisor: private LINK_FLAGS += -Wl,-z,now
# The program that configs/own-program.ini measures.
$(BUILD)/bin/shoal-example: $(call objects,examples/heat.c)
# The viewer takes the ocean's keys.
$(BUILD)/bin/shoal-watch: $(call objects,drivers/ocean/keys.c)

# Removes a program that is no longer built, or `shoal` would still offer it as a workload.
BUILT_PROGRAMS = $(patsubst $(BUILD)/%,%,$(PROGRAMS) $(TEST_PROGRAMS))
$(BUILD)/gen/programs: FORCE
	@rm -f $(addprefix $(BUILD)/,$(filter-out $(BUILT_PROGRAMS),$(shell cat $@ 2>/dev/null)))
	$(call refresh,echo $(BUILT_PROGRAMS))

# The preloaded libraries: one profiles a launch, and one tells which programs and libraries it
# starts. They enter other people's programs, so they link only the C library, export only their
# wrappers, and take no sanitizer from CFLAGS.

PRELOADED := $(patsubst %,$(BUILD)/lib/shoal/libshoal-%.so,lines profile trace)
PRELOADED_FLAGS := -fno-sanitize=all -fno-openmp
preloaded_objects = $(call objects,drivers/rank/$(1)/%)
$(foreach name,lines profile trace,$(call preloaded_objects,$(name))): \
    OBJECT_CFLAGS += $(PRELOADED_FLAGS) -fPIC -fvisibility=hidden

all: $(PRELOADED)
$(PRELOADED): LINK_FLAGS = $(PRELOADED_FLAGS) -shared
$(PRELOADED): $(BUILD)/lib/shoal/libshoal-%.so: $$(call preloaded_objects,$$*) $(SOURCE_LIST)
	$(link)

PROFILER := $(BUILD)/lib/shoal/libshoal-profile.so
MPI3_PROFILER := $(PROFILER:.so=-mpi3.so)
MPI3_EXPORTS := drivers/rank/profile/mpi3.map
all: $(MPI3_PROFILER)
$(PROFILER) $(MPI3_PROFILER): LINK_LIBS = -Wl,-z,defs -ldl -pthread
$(MPI3_PROFILER): LINK_FLAGS = $(PRELOADED_FLAGS) -shared -Wl,--version-script,$(MPI3_EXPORTS)
$(MPI3_PROFILER): $(call preloaded_objects,profile) $(MPI3_EXPORTS) $(SOURCE_LIST)
	$(link)

# As small as can be, since each page of them is loaded into every process. Without the C library
# here, they ask for no version of one.
BARE := $(filter-out $(PROFILER),$(PRELOADED))
$(BARE): LINK_FLAGS += -nostdlib -Wl,-z,noseparate-code
$(BARE): LINK_LIBS = -lgcc

all: $(BUILD)/lib/shoal/sampler $(BUILD)/lib/shoal/remote-shell
$(BUILD)/lib/shoal/sampler: $(call objects,drivers/rank/sampler/%) $(LIBRARY)
	$(link)

$(BUILD)/lib/shoal/remote-shell: jobs/remote-shell.sh
	@mkdir -p $(@D) && cp $< $@

# What an outside driver builds against: shoal.h, libshoal.so and shoal.pc. They lie in $(BUILD) as
# they do in an installed prefix, and shoal.pc finds the others from where it is.

SONAME := libshoal.so.1
EXPORTS := drivers/harness/shoal.map
all: $(addprefix $(BUILD)/,include/shoal.h lib/libshoal.so lib/pkgconfig/shoal.pc)

$(BUILD)/include/shoal.h: drivers/harness/shoal.h
	@mkdir -p $(@D) && cp $< $@

# The linker takes from the archive only what the harness uses.
$(BUILD)/lib/$(SONAME): LINK_FLAGS = -shared -Wl,-soname,$(SONAME),--version-script,$(EXPORTS)
$(BUILD)/lib/$(SONAME): $(call objects,drivers/harness/%) $(LIBRARY) $(EXPORTS)
	$(link)

$(BUILD)/lib/libshoal.so: $(BUILD)/lib/$(SONAME)
	@ln -sf $(SONAME) $@

# A driver must use the library's own MPI, and its sanitizers if it has any.
PC_LINES = 'prefix=$${pcfiledir}/../..' 'includedir=$${prefix}/include' 'libdir=$${prefix}/lib' '' \
    'Name: Shoal' 'Description: The harness of Shoal, for your own kernels' 'Version: $(VERSION)' \
    $(call quoted,Cflags: -I$${includedir} -fopenmp $(MPI_CFLAGS)) \
    $(call quoted,Libs: -L$${libdir} $(call rpaths,-L$${libdir}) -lshoal -fopenmp \
        $(filter -fsanitize=%,$(CFLAGS)) $(abspath $(SANITIZER_HOOKS)) \
        $(MPI_LIBS) $(call rpaths,$(MPI_LIBS)))

$(BUILD)/lib/pkgconfig/shoal.pc: FORCE
	$(call refresh,printf '%s\n' $(PC_LINES))

# Other goals

demo: all
	$(BUILD)/bin/shoal run configs/quick.ini

# Writes the key reference anew from the option tables. A test finds it if it is stale.
docs: all
	$(BUILD)/bin/shoal list --markdown >docs/keys.md

clean:
	rm -rf $(BUILD)

include mk/tests.mk mk/lint.mk mk/install.mk
-include $(shell find $(BUILD)/obj $(BUILD)/gen $(BUILD)/lint -name '*.d' 2>/dev/null)
