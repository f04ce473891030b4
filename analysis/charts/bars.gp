# A row for each point. On a logarithmic axis a bar's length would mean nothing, so there are dots.

set grid xtics back linestyle 100
set errorbars 0.6
unset ytics

do for [format in formats] {
    eval begin_file
    do for [p = 1:panels] {
        eval begin_panel
        eval name_rows
        if (as_bars) {
            plot data using 2:(row_y($1)):(0):2:($1 - thickness(0.35)):($1 + thickness(0.35)):5 \
                     with boxxyerror linecolor rgb variable fillstyle solid 0.6 noborder, \
                 data using (or_away($2, $3)):(row_y($1)):(or_away($3, $3)):(or_away($4, $3)) \
                     with xerrorbars linecolor rgb "black" pointtype -1
        } else {
            plot data using 2:(row_y($1)):5 with points linecolor rgb variable pointtype 7, \
                 data using (or_away($2, $3)):(row_y($1)):(or_away($3, $3)):(or_away($4, $3)):5 \
                     with xerrorbars linecolor rgb variable pointtype -1
        }
        eval end_panel
    }
    eval end_file
}
