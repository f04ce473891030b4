# shoal-watch takes the ocean's keys. They are linked after the library, so it is searched again.

$(BUILD)/bin/shoal-watch: $(call objects,drivers/ocean/keys.c)
$(BUILD)/bin/shoal-watch: private DEPENDENCY_LIBS := $(LIBRARY) $(DEPENDENCY_LIBS)
