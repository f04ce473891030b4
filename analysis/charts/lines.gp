# Panels of curves. Curve c is block c of the data; panel p holds those from first_curve[p] on.

set grid xtics ytics back linestyle 100
set errorbars 0.7

do for [format in formats] {
    eval begin_page(format)
    if (legend_items > 0) { eval legend_names }
    do for [i = 1:legend_items] {
        set arrow from screen from_left(legend_x(i)), from_top(legend_y(i)) \
            to screen from_left(legend_x(i) + 28), from_top(legend_y(i)) nohead linestyle i
        set label "" at screen from_left(legend_x(i) + 14), from_top(legend_y(i)) point linestyle i
    }
    do for [p = 1:panels] {
        eval begin_panel
        eval y_axis[p]
        if ((p - 1) % panel_columns == 0) { eval y_label_at(68) }
        plot for [c = first_curve[p]:first_curve[p + 1] - 1] data index c \
                 using 1:(or_away($2, $3)):(or_away($3, $3)):(or_away($4, $3)) \
                 with yerrorbars linestyle curve_style[c + 1] linewidth 1 dashtype solid pointtype -1, \
             for [c = first_curve[p]:first_curve[p + 1] - 1] data index c using 1:2 \
                 with linespoints linestyle curve_style[c + 1]
        eval end_panel
    }
    eval end_page
}
