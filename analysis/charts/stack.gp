# A row for each point, with its parts end to end.

if (as_shares) {
    set xrange [0:100]
    set xtics 25 format "%g%%"
}
unset ytics
legend_keys = legend_boxes
up_to(part) = (as_shares ? 100 : 1) * (sum [i = 1:part] column(i + 1))

do for [format in formats] {
    eval begin_file
    do for [p = 1:panels] {
        eval begin_panel
        eval name_rows
        plot for [part = 1:legend_items] data \
            using (up_to(part - 1)):(row_y($1)):(up_to(part - 1)):(up_to(part)): \
                  ($1 - thickness(0.38)):($1 + thickness(0.38)) \
            with boxxyerror linestyle part fillstyle solid noborder
        eval end_panel
    }
    eval end_file
}
