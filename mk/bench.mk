# make bench [ONLY='WORD...']: runs tests/bench/*.sh, and ends with each figure beside its target.
# It fails if one is missed.

.PHONY: bench
bench: needs-bench all
	@rm -rf $(BUILD)/bench && mkdir $(BUILD)/bench
	@export BIN=$(call quoted,$(abspath $(BUILD))/bin); status=0; \
	for script in $(call chosen,tests/bench/*.sh); do \
	    echo "== $$script"; bash $$script || { echo "$$script failed" >&2; status=1; }; \
	done; \
	echo; cat $(BUILD)/bench/*/figures.txt && ! grep -q 'MISSED$$' $(BUILD)/bench/*/figures.txt && \
	    exit $$status
