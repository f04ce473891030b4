# The test and the fuzzer of saved games and maps link the part of shoal-play that reads and writes
# them. It is linked after the library, so that is searched again.

GAME_FILE_CHECKS := $(BUILD)/tests/game_files $(BUILD)/tests/game_fill $(BUILD)/game_files/fuzzer
$(GAME_FILE_CHECKS): $(call objects,$(addprefix cli/play/,read.c reader.c write.c))
$(GAME_FILE_CHECKS): private DEPENDENCY_LIBS := $(LIBRARY) $(DEPENDENCY_LIBS)

# This test counts allocations, and makes them fail.
$(BUILD)/tests/game_memory: private DEPENDENCY_LIBS += \
    -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=aligned_alloc
