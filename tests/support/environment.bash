# What every test and benchmark starts from: where things are, and an MPI that will run them.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
export ROOT BIN=${BIN:-$ROOT/build/bin}
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1

# cells FILE.csv COLUMN[,COLUMN...] [KEY=VALUE...]: those columns of the rows that match, a line
# for each row, as "serial:1". FILE may be - for standard input.
cells() {
    awk -f "$ROOT/tests/support/cells.awk" "$@"
}
