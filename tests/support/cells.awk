# awk -f cells.awk FILE.csv COLUMN[,COLUMN...] [KEY=VALUE...]: prints those columns of the rows that
# match, joined by colons.

BEGIN {
    column_count = split(ARGV[2], columns, ",")
    for (i = 1; i <= column_count; i++)
        needed[columns[i]]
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
    for (i = 1; i <= column_count; i++)
        printf "%s%s", fields[position[columns[i]]], i < column_count ? ":" : "\n"
}
