# make fuzz [ONLY='WORD...'] [FUZZ_SECONDS=N]: libFuzzer on each tests/fuzz/NAME.c, under ASan and
# UBSan. It starts from the files in tests/fuzz/NAME/, or else in tests/data/ and configs/, and
# takes words from tests/fuzz/NAME.dict. The corpus and any finding stay in $(BUILD)/fuzz/NAME/.

FUZZ_CC ?= clang
FUZZ_SECONDS ?= 30
# With FUZZ_RUNS=N it tries that many inputs from a fixed seed instead, and keeps no corpus.
FUZZ_LIMIT = $(if $(FUZZ_RUNS),-seed=1 -runs=$(FUZZ_RUNS),-max_total_time=$(FUZZ_SECONDS))
FUZZERS = $(basename $(notdir $(call chosen,tests/fuzz/*.c)))

.PHONY: fuzz run-fuzzers
fuzz: needs-fuzz
	@$(MAKE) $(call sanitized,fuzz,fuzzer-no-link$(comma)address$(comma)undefined) \
	    CC=$(FUZZ_CC) $(if $(ONLY_BUILD),$(FUZZERS:%=$(BUILD)/fuzz/%/fuzzer),run-fuzzers)

run-fuzzers: $$(addprefix run-fuzzer-,$$(FUZZERS))
	$(if $^,,$(error no fuzzer matches "$(ONLY)"))

$(BUILD)/%/fuzzer: $(BUILD)/obj/tests/fuzz/%.o $$(TEST_SUPPORT) $(LIBRARY)
	$(call step,link) $(LINK) -fsanitize=fuzzer $^ $(DEPENDENCY_LIBS) -o $@

run-fuzzer-%: $(BUILD)/%/fuzzer FORCE
	@$(if $(FUZZ_RUNS),rm -rf $(<D)/corpus &&) mkdir -p $(<D)/corpus
	@G_SLICE=always-malloc G_DEBUG=fatal-criticals $< $(FUZZ_LIMIT) -timeout=10 \
	    -max_len=8192 -artifact_prefix=$(<D)/ $(addprefix -dict=,$(wildcard tests/fuzz/$*.dict)) \
	    $(<D)/corpus $(or $(wildcard tests/fuzz/$*/),$(wildcard tests/data configs)) \
	    >$(<D)/log 2>&1 || { grep -v '^#[0-9]' $(<D)/log | tail -n 60; exit 1; }
	@echo "$*: nothing found. $$(tail -n 1 $(<D)/log)"
