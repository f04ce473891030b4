# Finds the libraries that Shoal builds with.

MPICC ?= mpicc
MPI_FLAGS := $(shell $(MPICC) -show 2>/dev/null)
comma := ,
MPI_CFLAGS ?= $(filter -I% -D%,$(MPI_FLAGS))
MPI_LIBS ?= $(filter -L% -l% -Wl$(comma)%,$(MPI_FLAGS))

PACKAGES := glib-2.0 hwloc gsl ncursesw
DEPENDENCY_CFLAGS := $(patsubst -I%,-isystem %,$(MPI_CFLAGS) $(shell pkg-config --cflags-only-I $(PACKAGES))) \
    -DSHOAL_HAVE_LIKWID
DEPENDENCY_LIBS := $(MPI_LIBS) $(shell pkg-config --libs $(PACKAGES)) -llikwid -lm
UNBUILT_PROGRAMS :=
