# Checks the direction of includes: which folders and libraries each top folder may use.

BEGIN {
    allowed["kernels"] = "kernels mpi omp"
    allowed["common"] = "common glib gsl hwloc"
    allowed["jobs"] = "jobs common glib hwloc"
    allowed["analysis"] = "analysis common glib gsl"
}

# The folder or library that a header belongs to; nothing for the C library and the system.
function owner(header) {
    if (header ~ /^"/)
        return match(header, /^"[a-z]+\//) && header !~ /\.\./ ? substr(header, 2, RLENGTH - 2) : "?"
    if (match(header, /^<(analysis|cli|common|drivers|jobs|kernels|tests)\//))
        return substr(header, 2, RLENGTH - 2)
    if (match(header, /^<(glib|gsl|hwloc|likwid|mpi|omp)/))
        return substr(header, 2, RLENGTH - 1)
    if (header ~ /^<(gio|gobject|json-glib)/)
        return "glib"
    return header ~ /curses/ ? "ncurses" : ""
}

function refuse(reason) {
    printf "%s:%d: %s\n", FILENAME, FNR, reason
    failed = 1
}

/^[ \t]*#[ \t]*include/ && match($0, /["<][^">]+[">]/) {
    header = substr($0, RSTART, RLENGTH)
    used = owner(header)
    folder = FILENAME
    sub(/^\.\//, "", folder)
    sub(/\/.*/, "", folder)
    if (used == "?")
        refuse("write " header " as a path from the root of the tree")
    else if (used == "tests" && folder != "tests")
        refuse("only tests/ may include " header)
    else if (used != "" && folder in allowed && !index(" " allowed[folder] " ", " " used " "))
        refuse(folder "/ may not include " header "; it may use: " allowed[folder])
}

END { exit failed }
