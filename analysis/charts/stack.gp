# A row for each point, with the shares of its parts end to end.

set xrange [0:100]
set xtics 20 format "%g%%"
x_label = "share of the whole"
set yrange [|row_name| + 0.6:0.4]
unset ytics
up_to(part) = 100 * (sum [i = 1:part] column(i + 1))

do for [format in formats] {
    eval begin_page(format)
    eval legend_boxes
    p = 1
    eval begin_panel
    set for [i = 1:|row_name|] label row_name[i] at graph 0, first i right offset -1, 0
    set for [i = 1:|row_name|] label row_value[i] at graph 1, first i left offset 1, 0
    plot for [part = 1:legend_items] data \
        using (up_to(part - 1)):1:(up_to(part - 1)):(up_to(part)):($1 - 0.38):($1 + 0.38) \
        with boxxyerror linestyle part fillstyle solid noborder
    eval end_panel
    eval end_page
}
