# make install, make uninstall [PREFIX=FOLDER] [DESTDIR=FOLDER], and make dist. No program knows
# the prefix, so it can be moved.

PREFIX ?= /usr/local
DESTINATION = $(call quoted,$(DESTDIR)$(patsubst ~/%,$(HOME)/%,$(PREFIX)))
DIST_FOLDER ?= .
DIST_NAME := shoal-$(VERSION)
DISTRIBUTED := $(wildcard $(SOURCE_FOLDERS) docs Makefile README.md CHANGELOG.md LICENSE \
    .clang-* .shellcheckrc .gitignore)

.PHONY: install uninstall dist
install: all $(BUILD)/shoal.1
	@mk/install.sh $(DESTINATION) $(BUILD) $(PROGRAMS)

uninstall:
	@mk/install.sh $(DESTINATION)

$(BUILD)/shoal.1: share/shoal.1.in mk/generate.sh $(PROGRAMS)
	$(call step,write) mk/generate.sh man_page $(BUILD)/bin/shoal $(VERSION) <$< >$@

# The tarball names its commit, so that results from a build of it do too.
dist:
	@mkdir -p $(BUILD)/dist && mk/generate.sh commit >$(BUILD)/dist/COMMIT
	tar -czf $(call quoted,$(DIST_FOLDER)/$(DIST_NAME).tar.gz) --sort=name --owner=0 --group=0 \
	    --transform 's,^,$(DIST_NAME)/,S' $(DISTRIBUTED) -C $(BUILD)/dist COMMIT
