# Panels of curves. Curve c is block c of the data; panel p holds those from first_curve[p] on.

set grid xtics ytics back linestyle 100
set errorbars 0.6
legend_keys = legend_lines

# Where error bars would hide each other, curves are moved apart by a few pixels.
moved(x, share) = x_log ? x * (x_high / x_low) ** share : x + (x_high - x_low) * share
x_of(c) = moved(column(1), real(curve_shift[c + 1]) / panel_width)

do for [format in formats] {
    eval begin_file
    do for [p = 1:panels] {
        eval begin_panel
        eval y_axis[p]
        if ((p - 1) % panel_columns == 0) { eval y_label_at(is_column ? 59 : 68) }
        plot for [c = first_curve[p]:first_curve[p + 1] - 1] data index c \
                 using (x_of(c)):(or_away($2, $3)):(or_away($3, $3)):(or_away($4, $3)) \
                 with yerrorbars linestyle curve_style[c + 1] linewidth 1 dashtype solid pointtype -1, \
             for [c = first_curve[p]:first_curve[p + 1] - 1] data index c using (x_of(c)):2 \
                 with linespoints linestyle curve_style[c + 1]
        eval end_panel
    }
    eval end_file
}
