# Checks the direction of includes: which folders and libraries each top folder may use, and that
# no folder and no module (x.c with x.h) comes back to itself.

BEGIN {
    allowed["kernels"] = "kernels mpi omp"
    allowed["common"] = "common glib gsl hwloc"
    allowed["jobs"] = "jobs common glib gsl hwloc"
    allowed["analysis"] = "analysis common glib gsl"
    allowed["drivers"] = "drivers kernels common glib hwloc likwid mpi omp"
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

function folder_of(path) {
    sub(/\/[^\/]*$/, "/", path)
    return path
}

function module_of(path) {
    sub(/\.[a-z]+$/, "", path)
    return path
}

function link(from, to) {
    if (from != to && !((from, to) in place)) {
        place[from, to] = FILENAME ":" FNR
        targets[from] = targets[from] " " to
    }
}

# A walk in depth. A node that is met again while it is still open closes a circle.
function visit(node, path,    count, next_nodes, i) {
    state[node] = "open"
    count = split(targets[node], next_nodes, " ")
    for (i = 1; i <= count; i++) {
        if (!(next_nodes[i] in state)) {
            visit(next_nodes[i], path " " next_nodes[i])
        } else if (state[next_nodes[i]] == "open") {
            printf "%s: this include closes a circle:%s %s\n", place[node, next_nodes[i]],
                substr(path, index(path " ", " " next_nodes[i] " ")), next_nodes[i]
            failed = 1
        }
    }
    state[node] = "done"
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
    if (header ~ /^"/) {
        file = FILENAME
        sub(/^\.\//, "", file)
        gsub(/"/, "", header)
        link(folder_of(file), folder_of(header))
        link(module_of(file), module_of(header))
        starts[++count] = folder_of(file)
        starts[++count] = module_of(file)
    }
}

END {
    for (start = 1; start <= count; start++)
        if (!(starts[start] in state))
            visit(starts[start], " " starts[start])
    exit failed
}
