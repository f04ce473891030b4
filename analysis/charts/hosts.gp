# A dot for each host. Curve c is block c of the data: the typical hosts, then those that stand out.
# A few hosts are named on the axis. Of many, those that stand out are named in the right margin:
# the high ones from the top down, and the low ones from the bottom up.

set grid ytics back linestyle 100
set errorbars 0.6
legend_keys = legend_lines
are_few = host_count <= named_on_axis
room = label_count && !are_few ? 0.45 : 0.03
pitch = label_count > 12 ? 0.96 / label_count : 0.08
label_font = label_count > 12 ? ",7" : ""

do for [format in formats] {
    eval begin_file
    p = 1
    eval begin_panel
    eval y_axis[p]
    eval y_label_at(is_column ? 59 : 68)
    set xrange [0.5 - 0.03 * host_count:0.5 + (1 + room) * host_count]
    if (are_few) { set xtics nomirror scale 0 () } else { set xtics nomirror 0, tick_step, host_count }
    do for [i = 1:label_count] {
        if (are_few) {
            eval sprintf("set xtics add (label_text[%d] %f)", i, label_x[i])
        } else {
            height = label_y[i] > 0 ? 1 - (i - 0.5) * pitch : (label_count - i + 0.5) * pitch
            eval sprintf("set label label_text[%d] at graph 0.75, %f left font label_font front", i, height)
            set arrow from label_x[i], label_y[i] to graph 0.74, height nohead linecolor "#BBBBBB" back
        }
    }
    plot for [c = 0:first_curve[2] - 1] data index c \
             using 1:(or_away($2, $3)):(or_away($3, $3)):(or_away($4, $3)) \
             with yerrorbars linestyle curve_style[c + 1] linewidth 1 pointtype -1, \
         for [c = 0:first_curve[2] - 1] data index c using 1:2 \
             with points linestyle curve_style[c + 1] pointsize (host_count > 60 && c == 0 ? 0.3 : 0.7)
    unset arrow
    eval end_panel
    eval end_file
}
