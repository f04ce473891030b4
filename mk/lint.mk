# make lint [FILES='PATH...']: formatting, clang-tidy, shellcheck, the direction of includes, and
# the compiler's warnings as errors. make format [FILES='PATH...'] mends the formatting.

CLANG_FORMAT ?= clang-format
CLANG_TIDY ?= clang-tidy
FILES ?= $(wildcard $(SOURCE_FOLDERS))

LINTED := $(if $(filter lint% format,$(MAKECMDGOALS)), \
    $(shell find $(FILES) -type f ! -path 'tests/data/*' ! -path 'tests/fuzz/*/*'))
LINTED_C := $(filter %.c %.h %.cc %.cpp,$(LINTED))
LINTED_SHELL := $(filter %.sh %.bash %.bats %.sbatch .ci/run %/gnuplot,$(LINTED))
LINTED_UNITS := $(filter-out $(UNBUILT_TESTS) $(UNBUILT_PROGRAMS:%=cli/%%), \
    $(filter %.c,$(LINTED)))

.PHONY: lint lint-format lint-shell lint-includes format
lint: lint-format lint-includes lint-shell $(LINTED_UNITS:%.c=$(BUILD)/lint/%.ok)
	@echo 'lint: $(words $(LINTED_C) $(LINTED_SHELL)) files are clean'

lint-format: needs-lint
	@$(if $(LINTED_C),$(CLANG_FORMAT) --dry-run --Werror $(LINTED_C))

lint-includes:
	@$(if $(LINTED_C),awk -f mk/includes.awk $(LINTED_C))

lint-shell: needs-lint
	@$(if $(LINTED_SHELL),shellcheck $(LINTED_SHELL))

# clang-tidy also counts aloud what it hides in system headers, so only a failure shows its output.
$(BUILD)/lint/%.ok: %.c .clang-tidy $(CONFIGURED) | needs-lint
	@mkdir -p $(@D)
	@$(COMPILE) $(OBJECT_CFLAGS) -fsyntax-only -Werror -MMD -MP -MT $@ -MF $(@:.ok=.d) $<
	@$(CLANG_TIDY) --quiet $< -- $(SOURCE_FLAGS) $(OBJECT_CFLAGS) >$@.log 2>&1 || \
	    { cat $@.log; exit 1; }
	@mv $@.log $@

# The example of an outside driver includes as one does.
$(BUILD)/lint/examples/kernel/%.ok: private OBJECT_CFLAGS += -Idrivers/harness -Iexamples/kernel \
    -DVARIANT_NAME='"variant"'

format:
	@$(CLANG_FORMAT) -i $(LINTED_C)
