# The program that configs/own-program.ini measures.

PROGRAMS += $(BUILD)/bin/shoal-example
all: $(BUILD)/bin/shoal-example

$(BUILD)/bin/shoal-example: $(call objects,examples/heat.c)
	$(call step,link) $(LINK) $^ $(DEPENDENCY_LIBS) -o $@
