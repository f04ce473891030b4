# The library that tells which programs and libraries a launch starts. It is built like the
# profiler's, and as small as can be, since each page of it is loaded into every process.

TRACE_LIBRARY := $(BUILD)/lib/shoal/libshoal-trace.so
TRACE_OBJECTS := $(call objects,drivers/rank/trace/*.c)

$(TRACE_OBJECTS): OBJECT_CFLAGS += $(UNSANITIZED_FLAGS) -fPIC -fvisibility=hidden

all: $(TRACE_LIBRARY)
$(TRACE_LIBRARY): $(TRACE_OBJECTS)
	$(call step,link) $(LINK) $(UNSANITIZED_FLAGS) -shared -nostartfiles \
	    -Wl,-z,defs,-z,noseparate-code $^ -ldl -o $@
