# make docs: writes the key reference anew from the option tables. A test finds it if it is stale.

.PHONY: docs
docs: all
	$(BUILD)/bin/shoal list --markdown >docs/keys.md
