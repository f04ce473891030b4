# The tests, the fuzzers, the benchmarks and the simulated cluster. With ONLY='WORD...', a goal
# takes only the files whose path holds one of the words.

.PHONY: test test-programs test-unit unit-programs test-sanitized test-address test-thread \
    fuzz run-fuzzers bench scale

# A test belongs to the program that its name starts with, and is left out with it.
UNBUILT_TESTS := $(wildcard $(UNBUILT_PROGRAMS:%=tests/*/%*))
chosen = $(sort $(foreach file,$(filter-out $(UNBUILT_TESTS),$(wildcard $(1))), \
    $(if $(ONLY),$(foreach word,$(ONLY),$(if $(findstring $(word),$(file)),$(file))),$(file))))

EXPORT_BIN = export BIN=$(call quoted,$(abspath $(BUILD))/bin);

# What is linked: tests/unit/NAME.c, tests/programs/NAME.c and tests/fuzz/NAME.c

ALL_UNIT_TESTS := $(patsubst tests/unit/%.c,$(BUILD)/tests/%,$(wildcard tests/unit/*.c))
TEST_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/programs/*.c))
ALL_FUZZERS := $(patsubst tests/fuzz/%.c,$(BUILD)/%/fuzzer,$(wildcard tests/fuzz/*.c))
TEST_SUPPORT := $(BUILD)/libsupport.a

# GLib's assertions convert between integer types.
$(BUILD)/obj/tests/%.o $(BUILD)/lint/tests/%.ok: OBJECT_CFLAGS += -Wno-conversion -Wno-sign-conversion

# The tests of the game also call the part of shoal-play that reads and writes saved games and maps.
$(TEST_SUPPORT): $(SOURCE_LIST) \
    $(call in_parts,$(call objects,$(wildcard tests/support/*.c) cli/play/files.c))
	$(archive)

$(ALL_UNIT_TESTS): $(BUILD)/tests/%: $(BUILD)/obj/tests/unit/%.o $(TEST_SUPPORT) $(LIBRARY)
	$(link)

$(TEST_PROGRAMS): $(BUILD)/%: $(BUILD)/obj/%.o $(TEST_SUPPORT) $(LIBRARY)
	$(link)

$(ALL_FUZZERS): LINK_FLAGS = -fsanitize=fuzzer
$(ALL_FUZZERS): $(BUILD)/%/fuzzer: $(BUILD)/obj/tests/fuzz/%.o $(TEST_SUPPORT) $(LIBRARY)
	$(link)

# A test whose name starts with "profile" may call parts of the preloaded library. Other tests must
# not link with it, or its wrappers would take the place of MPI and OpenMP.
$(filter $(BUILD)/tests/profile% $(BUILD)/tests/programs/profile%,$(ALL_UNIT_TESTS) $(TEST_PROGRAMS)): \
    $(BUILD)/libprofile.a
$(BUILD)/libprofile.a: $(call preloaded_objects,profile) $(SOURCE_LIST)
	$(archive)

$(BUILD)/tests/programs/many-ranks: $(call objects,drivers/rank/place/records.c)

# This test counts allocations, and makes them fail.
$(BUILD)/tests/game_memory: LINK_FLAGS = -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=aligned_alloc

# make test, and make test-unit

UNIT_TESTS := $(patsubst tests/unit/%.c,$(BUILD)/tests/%,$(call chosen,tests/unit/*.c))
BATS_TESTS := $(call chosen,tests/slurm/*.bats) $(call chosen,tests/cli/*.bats)

# These go first, or they would be left to run alone.
LONGEST_TESTS := %/ocean_variants %/ocean_stencils \
    $(addprefix tests/cli/,$(addsuffix .bats,profile manual play recovery stopping))
longest_first = $(filter $(LONGEST_TESTS),$(1)) $(filter-out $(LONGEST_TESTS),$(1))

# These test the build, the manual and the tools of the tests, where a sanitizer has nothing to see.
# Under qemu, its shadow memory would fill the real one.
UNSANITIZED_TESTS := $(addprefix tests/cli/,$(addsuffix %,make extending manual tooling \
    ocean-processors))
ifneq ($(findstring -fsanitize=address,$(CFLAGS)),)
BATS_TESTS := $(filter tests/slurm/submit.bats,$(BATS_TESTS)) \
    $(filter-out $(UNSANITIZED_TESTS) tests/slurm/%,$(BATS_TESTS))
SANITIZER_HOOKS := $(call objects,tests/sanitizer/%)
$(PROGRAMS) $(ALL_UNIT_TESTS) $(TEST_PROGRAMS): $(SANITIZER_HOOKS)
export SANITIZED := yes
endif

unit-programs: $(UNIT_TESTS)
test-unit: needs-test unit-programs
	@$(EXPORT_BIN) tests/support/run.sh $(UNIT_TESTS)

test-programs: unit-programs $(if $(BATS_TESTS),all $(TEST_PROGRAMS))
test: needs-test test-programs
	@$(EXPORT_BIN) tests/support/run.sh $(call longest_first,$(BATS_TESTS) $(UNIT_TESTS))

# make test-sanitized: the unit tests and those of the commands under ASan and UBSan, and the snakes'
# unit tests under TSan. With ONLY_BUILD=yes, it and `make fuzz` run nothing.

# The arguments of a make that builds with sanitizers: $(call sanitized,FOLDER,SANITIZERS)
sanitized = BUILD=$(BUILD)/$(1) KERNEL_CFLAGS= \
    CFLAGS='-DSANITIZED -O1 -g1 -fno-omit-frame-pointer -fno-sanitize-recover=all -fsanitize=$(2)'

test-sanitized: test-address test-thread

test-address:
	@$(MAKE) $(call sanitized,address,address$(comma)undefined) $(if $(ONLY_BUILD),test-programs,test)

test-thread:
	@TSAN_OPTIONS=halt_on_error=1 $(MAKE) $(call sanitized,thread,thread) ONLY=snakes \
	    PARTS='kernels/snakes/ gen/snakes tests/support/replay' $(if $(ONLY_BUILD),unit-programs,test-unit)

# make fuzz [FUZZ_SECONDS=N]: libFuzzer on each tests/fuzz/NAME.c, under ASan and UBSan. It starts
# from the files in tests/fuzz/NAME/, or else in tests/data/ and configs/, and takes words from
# tests/fuzz/NAME.dict. The corpus and any finding stay in $(BUILD)/fuzz/NAME/.

FUZZ_CC ?= clang
FUZZ_SECONDS ?= 30
# With FUZZ_RUNS=N it tries that many inputs from a fixed seed instead, and keeps no corpus.
FUZZ_LIMIT = $(if $(FUZZ_RUNS),-seed=1 -runs=$(FUZZ_RUNS),-max_total_time=$(FUZZ_SECONDS))
FUZZED_PARTS := common/ analysis/ drivers/rank/ kernels/game/ kernels/queue/ cli/play/ tests/support/ gen/
FUZZ_NAMES := $(basename $(notdir $(call chosen,tests/fuzz/*.c)))

fuzz: needs-fuzz
	@$(MAKE) $(call sanitized,fuzz,fuzzer-no-link$(comma)address$(comma)undefined) \
	    PARTS='$(FUZZED_PARTS)' CC=$(FUZZ_CC) $(if $(ONLY_BUILD),$(FUZZ_NAMES:%=$(BUILD)/fuzz/%/fuzzer),run-fuzzers)

run-fuzzers: $(FUZZ_NAMES:%=run-fuzzer-%)
	$(if $^,,$(error no fuzzer matches "$(ONLY)"))

run-fuzzer-%: $(BUILD)/%/fuzzer FORCE
	@$(if $(FUZZ_RUNS),rm -rf $(<D)/corpus &&) mkdir -p $(<D)/corpus
	@G_SLICE=always-malloc G_DEBUG=fatal-criticals $< $(FUZZ_LIMIT) -timeout=10 \
	    -max_len=8192 -artifact_prefix=$(<D)/ $(addprefix -dict=,$(wildcard tests/fuzz/$*.dict)) \
	    $(<D)/corpus $(or $(wildcard tests/fuzz/$*/),$(wildcard tests/data configs)) \
	    >$(<D)/log 2>&1 || { grep -v '^#[0-9]' $(<D)/log | tail -n 60; exit 1; }
	@echo "$*: nothing found. $$(tail -n 1 $(<D)/log)"

# make bench: runs tests/bench/*.sh, and ends with each figure beside its target. It fails if one is
# missed.

bench: needs-bench all $(TEST_PROGRAMS) $(BUILD)/tests/hosts
	@rm -rf $(BUILD)/bench && mkdir $(BUILD)/bench
	@$(EXPORT_BIN) status=0; \
	for script in $(call chosen,tests/bench/*.sh); do \
	    echo "== $$script"; bash $$script || { echo "$$script failed" >&2; status=1; }; \
	done; \
	echo; cat $(BUILD)/bench/*/figures.txt && ! grep -q 'MISSED$$' $(BUILD)/bench/*/figures.txt && \
	    exit $$status

# make scale: the ocean's `mpi` variant on up to 1,024 ranks simulated by SimGrid, with charts.

# The stencils make no MPI calls, so only the rest is compiled with SimGrid's MPI. What comes out is
# a shared object.
$(BUILD)/scale/ocean: tests/scale/simulated.c kernels/ocean/mpi.c $(SOURCE_LIST) $(STENCIL_OBJECTS) \
    $(wildcard kernels/ocean/core/*.c kernels/ocean/*.h kernels/ocean/*/*.h) | needs-scale
	$(call step,link) smpicc -std=c11 -D_GNU_SOURCE -I. -O3 $(filter %.c,$^) $(filter %.o,$^) -o $@

scale: $(BUILD)/scale/ocean $(BUILD)/bin/shoal-ocean
	@$(EXPORT_BIN) bash tests/scale/scale.sh $(call quoted,$(abspath $(BUILD))/scale)
