/* From a linker's symbol to the name in the source. */
#pragma once

/* "Solver<>::step" or "halo::exchange": C++ without its parameters and template arguments, and
 * Fortran with its module. Empty for the body of a region that does not name its function. */
char *demangled(const char *symbol);
