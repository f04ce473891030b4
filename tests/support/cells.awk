# awk -f cells.awk FILE.csv COLUMN [KEY=VALUE...]: prints that column of the rows that match.

BEGIN {
    column = ARGV[2]
    needed[column]
    for (i = 3; i < ARGC; i++) {
        equals = index(ARGV[i], "=")
        key = substr(ARGV[i], 1, equals - 1)
        wanted[key] = substr(ARGV[i], equals + 1)
        needed[key]
    }
    ARGC = 2
}

function split_row(row, fields,    count, text) {
    for (row = row ","; match(row, /^("([^"]|"")*"|[^,"]*),/); row = substr(row, RLENGTH + 1)) {
        text = substr(row, 1, RLENGTH - 1)
        if (text ~ /^"/) {
            text = substr(text, 2, length(text) - 2)
            gsub(/""/, "\"", text)
        }
        fields[++count] = text
    }
    return count
}

{
    # An odd number of quotes means that a field goes on in the next line.
    while (gsub(/"/, "\"") % 2 && (getline rest) > 0)
        $0 = $0 "\n" rest
    sub(/\r$/, "")
    count = split_row($0, fields)
}

!header_read++ {
    for (i = 1; i <= count; i++)
        position[fields[i]] = i
    for (key in needed)
        if (!(key in position)) {
            print FILENAME ": no column \"" key "\"" >"/dev/stderr"
            exit 2
        }
    next
}

{
    for (key in wanted)
        if (fields[position[key]] != wanted[key])
            next
    print fields[position[column]]
}
