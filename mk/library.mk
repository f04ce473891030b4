# What an outside driver builds against: shoal.h, libshoal.so and shoal.pc. They lie in $(BUILD) as
# they do in an installed prefix, and shoal.pc finds the others from where it is.

SONAME := libshoal.so.1
all: $(if $(wildcard drivers/harness/shoal.h), \
    $(addprefix $(BUILD)/,include/shoal.h lib/libshoal.so lib/pkgconfig/shoal.pc))

SHARED_OBJECTS := $(call objects,common/*.c common/*/*.c drivers/harness/*.c drivers/rank/*.c) \
    $(BUILD)/gen/build_info.o
$(SHARED_OBJECTS): mk/library.mk
$(SHARED_OBJECTS): private COMPILE += -fPIC -fno-semantic-interposition

# The linker takes from the archive only what the harness uses.
$(BUILD)/lib/$(SONAME): $(call objects,drivers/harness/*.c) $(LIBRARY) drivers/harness/shoal.map
	$(call step,link) $(LINK) -shared -Wl,-soname,$(SONAME),--version-script,$(filter %.map,$^) \
	    $(filter-out %.map,$^) $(DEPENDENCY_LIBS) -o $@

$(BUILD)/lib/libshoal.so: $(BUILD)/lib/$(SONAME)
	@ln -sf $(SONAME) $@

$(BUILD)/include/shoal.h: drivers/harness/shoal.h
	@mkdir -p $(@D) && cp $< $@

# A driver must use the library's own MPI, and its sanitizers if it has any.
comma_rpaths = $(patsubst -L%,-Wl$(comma)-rpath$(comma)%,$(filter -L%,$(1)))
PC_LINES = 'prefix=$${pcfiledir}/../..' 'includedir=$${prefix}/include' 'libdir=$${prefix}/lib' '' \
    'Name: Shoal' 'Description: The harness of Shoal, for your own kernels' 'Version: $(VERSION)' \
    $(call quoted,Cflags: -I$${includedir} -fopenmp $(MPI_CFLAGS)) \
    $(call quoted,Libs: -L$${libdir} -Wl$(comma)-rpath$(comma)$${libdir} -lshoal -fopenmp \
        $(filter -fsanitize=%,$(CFLAGS)) $(abspath $(SANITIZER_HOOKS)) \
        $(MPI_LIBS) $(call comma_rpaths,$(MPI_LIBS)))

$(BUILD)/lib/pkgconfig/shoal.pc: FORCE
	$(call refresh,printf '%s\n' $(PC_LINES))

# The folder that `shoal init --kernel` writes. Its sources include as an outside driver does.
EMBEDDED += $(sort $(wildcard $(addprefix examples/kernel/,Makefile *.* variants/*.c)))
$(BUILD)/lint/examples/kernel/%.ok: private OBJECT_CFLAGS += -Idrivers/harness -Iexamples/kernel \
    -DVARIANT_NAME='"variant"'
