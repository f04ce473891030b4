# Sources that the build writes: variant registries, embedded files and what the build was.

# Replaces the target with what a command prints only if that differs, so nothing rebuilds in vain.
refresh = @mkdir -p $(@D) && { $(1); } >$@.new && { cmp -s $@.new $@ && rm $@.new || mv $@.new $@; }

$(BUILD)/gen/flags: FORCE
	$(call refresh,echo $(call quoted,$(COMPILE) $(KERNEL_CFLAGS) $(LDFLAGS) $(DEPENDENCY_LIBS)))

$(BUILD)/gen/%_variants.c: FORCE
	$(call refresh,mk/generate.sh registry $* $(sort $(basename $(notdir $(wildcard kernels/$*/*.c)))))

$(BUILD)/gen/embedded.c: FORCE
	$(call refresh,mk/generate.sh embedded $(EMBEDDED))

$(BUILD)/gen/build_info.c: FORCE $(CONFIGURED)
	$(call refresh,mk/generate.sh build_info $(VERSION) $(call quoted,$(CC)) \
	    $(call quoted,$(CFLAGS); kernels $(KERNEL_CFLAGS)) $(call quoted,$(MPI_CFLAGS)))

$(BUILD)/gen/%.o: $(BUILD)/gen/%.c $(CONFIGURED)
	$(call step,compile,$<) $(COMPILE) -MMD -MP -c $< -o $@
