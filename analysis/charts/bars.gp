# A row for each point. On a logarithmic axis a bar's length would mean nothing, so there are dots.

set grid xtics back linestyle 100
set errorbars 0.7
set yrange [|row_name| + 0.6:0.4]
unset ytics

do for [format in formats] {
    eval begin_page(format)
    p = 1
    eval begin_panel
    set for [i = 1:|row_name|] label row_name[i] at graph 0, first i right offset -1, 0
    set for [i = 1:|row_name|] label row_value[i] at graph 1, first i left offset 1, 0
    if (as_bars) {
        plot data using 2:1:(0):2:($1 - 0.35):($1 + 0.35):5 \
                 with boxxyerror linecolor rgb variable fillstyle solid 0.6 noborder, \
             data using (or_away($2, $3)):1:(or_away($3, $3)):(or_away($4, $3)) \
                 with xerrorbars linecolor rgb "black" pointtype -1
    } else {
        plot data using 2:1:5 with points linecolor rgb variable pointtype 7, \
             data using (or_away($2, $3)):1:(or_away($3, $3)):(or_away($4, $3)):5 \
                 with xerrorbars linecolor rgb variable pointtype -1
    }
    eval end_panel
    eval end_page
}
