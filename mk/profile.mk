# The library that `profile = yes` preloads. It enters other people's programs, so it links only
# the C library, exports only its wrappers, and takes no sanitizer from CFLAGS.

PROFILE_LIBRARY := $(BUILD)/lib/shoal/libshoal-profile.so
PROFILE_OBJECTS := $(call objects,drivers/rank/profile/*.c)
UNSANITIZED_FLAGS = -fno-sanitize=all -fno-openmp

$(PROFILE_OBJECTS): OBJECT_CFLAGS += $(UNSANITIZED_FLAGS) -fPIC -fvisibility=hidden

all: $(PROFILE_LIBRARY)
$(PROFILE_LIBRARY): $(PROFILE_OBJECTS)
	$(call step,link) $(LINK) $(UNSANITIZED_FLAGS) -shared -Wl,-z,defs $^ -ldl -o $@

# These two try the library's merge without loading the rest of it.
$(BUILD)/tests/profile $(BUILD)/tests/programs/profile-merge: \
    $(call objects,drivers/rank/profile/sites.c drivers/rank/profile/ticks.c)
bench: $(BUILD)/tests/programs/profile-merge
