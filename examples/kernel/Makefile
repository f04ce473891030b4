# Builds the driver KERNEL from driver.c and every .c or .cpp file in variants/.
# Try other flags with: make CC=clang CFLAGS='-O3 -march=native'

CFLAGS ?= -O2 -g -Wall -Wextra
CXXFLAGS ?= $(CFLAGS)
LDLIBS ?= -lm

# shoal.pc gives the flags for Shoal, OpenMP and Shoal's own MPI. It is looked for on your
# PKG_CONFIG_PATH, then beside the `shoal` on your PATH, then where this folder came from.
SHOAL_PC := '/usr/local/lib/pkgconfig'
ask = $(shell shoal=$$(readlink -f "$$(command -v shoal)"); \
    PKG_CONFIG_PATH="$$PKG_CONFIG_PATH:$${shoal%/bin/*}/lib/pkgconfig":$(SHOAL_PC) \
    pkg-config $(1) shoal $(2))
SHOAL_CFLAGS := $(call ask,--cflags)
SHOAL_LIBS := $(call ask,--silence-errors --libs)
ODD := $(call ask,--silence-errors --variable=pcfiledir,| tr -cd '\42-\44\47-\51\54')

SOURCES := $(wildcard *.c *.cpp) $(sort $(wildcard variants/*.c variants/*.cpp))
HEADERS := $(wildcard *.h *.hpp variants/*.h variants/*.hpp)
OBJECTS := $(SOURCES:%=build/%.o)
COMPILE = -I. $(SHOAL_CFLAGS) $(CPPFLAGS)
LINK = $(if $(filter %.cpp,$(SOURCES)),$(CXX),$(CC)) $(CFLAGS) $(LDFLAGS) $(OBJECTS) \
    $(SHOAL_LIBS) $(LDLIBS)

KERNEL: $(OBJECTS)
	$(LINK) -o $@

build/%.c.o: %.c $(HEADERS) build/commands
	$(CC) $(COMPILE) $(CFLAGS) -DVARIANT_NAME='"$(notdir $*)"' -c $< -o $@

build/%.cpp.o: %.cpp $(HEADERS) build/commands
	$(CXX) $(COMPILE) $(CXXFLAGS) -DVARIANT_NAME='"$(notdir $*)"' -c $< -o $@

# Changes when a flag or the list of variants does, so that all is built again.
build/commands: export COMMANDS = $(CC) $(COMPILE) $(CXXFLAGS) $(LINK)
build/commands: FORCE
	$(if $(SHOAL_LIBS),,$(error cannot find shoal.pc: put Shoal's bin folder on your PATH))
	$(if $(ODD),$(error pkg-config cannot pass on the $(ODD) in Shoal's path: move Shoal))
	@mkdir -p build/variants && printenv COMMANDS | cmp -s - $@ || printenv COMMANDS >$@

.PHONY: clean FORCE
clean:
	rm -rf build KERNEL
