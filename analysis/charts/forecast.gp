# Forecasts. Panel p draws block 2p - 2 of the data dashed, in its band, and then the measured points.

set grid xtics ytics back linestyle 100
set errorbars 0.7
legend_keys = "set object rectangle from screen from_left(legend_x(2)), from_top(legend_y(2) - 6) \
    to screen from_left(legend_x(2) + 28), from_top(legend_y(2) + 6) \
    noclip fillcolor linestyle 2 fillstyle transparent solid 0.2 noborder; " . legend_lines

do for [format in formats] {
    eval begin_file
    do for [p = 1:panels] {
        eval begin_panel
        eval y_axis[p]
        if ((p - 1) % panel_columns == 0) { eval y_label_at(is_column ? 59 : 68) }
        plot data index 2 * p - 2 using 1:3:4 \
                 with filledcurves linestyle 2 fillstyle transparent solid 0.2 noborder, \
             data index 2 * p - 2 using 1:2 with lines linestyle 2, \
             data index 2 * p - 1 using 1:(or_away($2, $3)):(or_away($3, $3)):(or_away($4, $3)) \
                 with yerrorbars linestyle 1 linewidth 1 pointtype -1, \
             data index 2 * p - 1 using 1:2 with points linestyle 1
        eval end_panel
    }
    eval end_file
}
