# A metric over threads and ranks. Panel p is block p - 1 of the data.

set xrange [0.5:|thread_count| + 0.5]
set yrange [0.5:|rank_count| + 0.5]
set xtics () scale 0
set ytics () scale 0
do for [i = 1:|thread_count|] { set xtics add (thread_count[i] i) }
do for [i = 1:|rank_count|] { set ytics add (rank_count[i] i) }
x_label = "threads per rank"
y_label = "ranks"

# Viridis, from light to dark, on a logarithmic scale.
set palette defined (0 "#FDE725", 1 "#5EC962", 2 "#21918C", 3 "#3B528B", 4 "#440154")
set cbrange [0:log(spread)]
set cbtics ()
ratios = spread < 1.5 ? "1 1.05 1.1 1.2 1.3 1.4" : spread < 4 ? "1 1.2 1.5 2 2.5 3" : \
         spread < 100 ? "1 2 5 10 20 50" : "1 10 100 1000 10000"
do for [ratio in ratios] { set cbtics add (sprintf("%s×", ratio) log(ratio + 0)) }
ink(slowness) = log(slowness) > 0.45 * log(spread) ? 0xFFFFFF : 0x000000

do for [format in formats] {
    eval begin_file
    has_room = panel_width >= 44 * |thread_count|
    do for [p = 1:panels] {
        eval begin_panel
        eval y_label_at(is_column ? 36 : 48)
        set label "times worse than the best" center rotate by 90 \
            at screen from_left(panel_x(p) + panel_width + 70), from_top(panel_y(p) + panel_height / 2)
        set colorbox user origin from_left(panel_x(p) + panel_width + 10), \
            from_top(panel_y(p) + panel_height) size from_left(12), 1 - from_top(panel_height)
        plot data index p - 1 using 1:2:(0.49):(0.48):(log($4)) \
                 with boxxyerror linecolor palette fillstyle solid noborder, \
             data index p - 1 using 1:2:(has_room ? strcol(5) : ""):(ink($4)) \
                 with labels textcolor rgb variable font font(-1)
        eval end_panel
    }
    eval end_file
}
