# make test [ONLY='WORD...']: the tests, or those whose path holds one of the words.
# make test-sanitized: the unit tests and those of the commands under ASan and UBSan, and the
# snakes' unit tests under TSan.

# A test belongs to the program that its name starts with, and is left out with it.
UNBUILT_TESTS := $(wildcard $(UNBUILT_PROGRAMS:%=tests/*/%*))
chosen = $(sort $(foreach file,$(filter-out $(UNBUILT_TESTS),$(wildcard $(1))), \
    $(if $(ONLY),$(foreach word,$(ONLY),$(if $(findstring $(word),$(file)),$(file))),$(file))))

UNIT_TESTS := $(patsubst tests/unit/%.c,$(BUILD)/tests/%,$(call chosen,tests/unit/*.c))
BATS_TESTS := $(call chosen,tests/*/*.bats)
TEST_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/programs/*.c))
TEST_SUPPORT := $(BUILD)/libsupport.a

# GLib's assertions convert between integer types.
$(BUILD)/obj/tests/%.o $(BUILD)/lint/tests/%.ok: OBJECT_CFLAGS += -Wno-conversion -Wno-sign-conversion

$(TEST_SUPPORT): $(call objects,tests/support/*.c)
	@mkdir -p $(@D) && rm -f $@
	@$(AR) rcsT $@ $^

$(BUILD)/tests/%: $(BUILD)/obj/tests/unit/%.o $(TEST_SUPPORT) $(LIBRARY)
	$(call step,link) $(LINK) $^ $(DEPENDENCY_LIBS) -o $@

$(TEST_PROGRAMS): $(BUILD)/%: $(BUILD)/obj/%.o $(TEST_SUPPORT) $(LIBRARY)
	$(call step,link) $(LINK) $^ $(DEPENDENCY_LIBS) -o $@

RUN_TESTS = @BIN=$(call quoted,$(abspath $(BUILD))/bin) tests/support/run.sh

# These test the build, the manual and the tools of the tests, where a sanitizer has nothing to see.
# Under qemu, its shadow memory would fill the real one.
UNSANITIZED_TESTS := $(addprefix tests/cli/,$(addsuffix %,dependencies extending manual tooling \
    ocean-processors))
ifneq ($(findstring -fsanitize=address,$(CFLAGS)),)
BATS_TESTS := $(filter-out $(UNSANITIZED_TESTS) tests/slurm/%,$(BATS_TESTS)) \
    $(filter tests/slurm/submit.bats,$(BATS_TESTS))
SANITIZER_HOOKS := $(call objects,tests/sanitizer/*.c)
$(PROGRAMS) $(UNIT_TESTS) $(TEST_PROGRAMS): $(SANITIZER_HOOKS)
export SANITIZED := yes
endif

.PHONY: test test-programs test-unit unit-programs test-sanitized test-address test-thread
test-programs: unit-programs $(if $(BATS_TESTS),all $(TEST_PROGRAMS))
test: needs-test test-programs
	$(RUN_TESTS) $(UNIT_TESTS) $(BATS_TESTS)

unit-programs: $(UNIT_TESTS)
test-unit: needs-test unit-programs
	$(RUN_TESTS) $(UNIT_TESTS)

# The arguments of a make that builds with sanitizers: $(call sanitized,FOLDER,SANITIZERS)
sanitized = BUILD=$(BUILD)/$(1) KERNEL_CFLAGS= \
    CFLAGS='-DSANITIZED -O1 -g -fno-omit-frame-pointer -fno-sanitize-recover=all -fsanitize=$(2)'

test-sanitized: test-address test-thread

# With ONLY_BUILD=yes, these two run nothing.
test-address:
	@$(MAKE) $(call sanitized,address,address$(comma)undefined) $(if $(ONLY_BUILD),test-programs,test)

test-thread:
	@TSAN_OPTIONS=halt_on_error=1 $(MAKE) $(call sanitized,thread,thread) ONLY=snakes \
	    $(if $(ONLY_BUILD),unit-programs,test-unit)
