# Builds and runs the tests. Each tests/unit/NAME.c is a GLib test program.

UNIT_TESTS := $(patsubst tests/unit/%.c,$(BUILD)/tests/%,$(wildcard tests/unit/*.c))
TEST_SUPPORT := $(BUILD)/libsupport.a

$(TEST_SUPPORT): $(call objects,tests/support/*.c)
	@mkdir -p $(@D) && rm -f $@
	@$(AR) rcsT $@ $^

$(BUILD)/tests/%: $(BUILD)/obj/tests/unit/%.o $(TEST_SUPPORT) $(LIBRARY)
	@mkdir -p $(@D)
	$(LINK) $^ $(DEPENDENCY_LIBS) -o $@

.PHONY: test
test: all $(UNIT_TESTS)
	prove --exec '' $(UNIT_TESTS)
	BIN=$(abspath $(BUILD))/bin bats tests/cli
