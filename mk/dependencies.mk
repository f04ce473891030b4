# Finds the libraries that Shoal builds with. MPICC picks the MPI, and WITH_LIKWID=no and
# WITH_NCURSES=no leave those out. `make setup GOAL...` first installs what the goals need,
# and `make setup FOR='GOAL...'` does so without making them.

# What setup took from conda-forge is searched last, so that it hides nothing of the site's.
CONDA_FOLDER ?= $(or $(XDG_DATA_HOME),$(HOME)/.local/share)/shoal/dependencies
export PATH := $(PATH)$(if $(wildcard $(CONDA_FOLDER)/bin),:$(CONDA_FOLDER)/bin)
# Before version 4.4, make's $(shell) does not get that PATH.
ifeq ($(shell command -v $(firstword $(CC))),)
override CC := $(or $(wildcard $(CONDA_FOLDER)/bin/$(CC)),$(CC))
endif

# What only the tests use, and must not be on the PATH.
export TEST_TOOLS ?= $(dir $(CONDA_FOLDER))test-tools

MPICC ?= mpicc
SETTINGS = $(foreach name,PATH CC CPPFLAGS LDFLAGS MPICC MPI_CFLAGS MPI_LIBS WITH_LIKWID \
    WITH_NCURSES CONDA_FOLDER TEST_TOOLS,$(name)=$(call quoted,$($(name))))
dependencies = $(SETTINGS) mk/dependencies.sh $(1)
ask = $(shell $(call dependencies,$(1)))

MPI_COMMAND := $(call ask,mpi_command)
MPI_CFLAGS ?= $(filter -I% -D%,$(MPI_COMMAND))
MPI_LIBS ?= $(filter -L% -l%,$(MPI_COMMAND))
LIKWID := $(call ask,uses likwid)
NCURSES := $(call ask,uses ncurses)
JSON := $(call ask,uses json-glib)
LIBDW := $(call ask,uses libdw)
UNBUILT_PROGRAMS := $(if $(NCURSES),,play watch terminal)

PACKAGES := glib-2.0 gio-2.0 hwloc gsl $(if $(NCURSES),ncursesw) $(if $(JSON),json-glib-1.0) \
    $(if $(LIBDW),libdw)
DEPENDENCY_CFLAGS := $(if $(LIKWID),-DSHOAL_HAVE_LIKWID) $(if $(JSON),-DSHOAL_HAVE_JSON) \
    $(if $(LIBDW),-DSHOAL_HAVE_LIBDW) \
    $(patsubst -I%,-isystem %,$(MPI_CFLAGS) $(call ask,flags --cflags-only-I $(PACKAGES)))
DEPENDENCY_LIBS := $(MPI_LIBS) $(call ask,flags --libs $(PACKAGES)) -ldl -lm

# The programs remember where their libraries lie, since a job may not load the same modules.
rpaths = $(patsubst -L%,-Wl$(comma)-rpath$(comma)%,$(filter -L%,$(1)))
DEPENDENCY_LIBS += -Wl,--enable-new-dtags $(call rpaths,$(DEPENDENCY_LIBS) $(LDFLAGS))

needs-%: FORCE
	@$(call dependencies,check $*)

.PHONY: setup
setup: all

# Make brings an included file up to date before any goal, even with -j, and then starts again.
# Only then do the lines above find what was installed. It would do so under -n too.
ifneq ($(filter setup,$(MAKECMDGOALS)),)
MAKEFLAGS += -j$(shell n=$$(nproc); echo $$((n < 8 ? n : 8)))
ifeq ($(MAKE_RESTARTS)$(findstring n,$(filter-out -%,$(firstword $(MAKEFLAGS)))),)
include $(BUILD)/gen/setup.mk
$(BUILD)/gen/setup.mk: FORCE
	@$(SETTINGS) mk/setup.sh $(FOR) $(MAKECMDGOALS:test-%=test)
	@mkdir -p $(@D) && touch $@
endif
endif
