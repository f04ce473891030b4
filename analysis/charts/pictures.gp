# Rows of pictures. The data are their pixels, three bytes each, one picture after another.

unset tics
set border 15
legend_keys = legend_boxes
if (has_cairo) { formats = "svg pdf png column.png column.pdf" }

do for [format in formats] {
    eval begin_file
    do for [p = 1:panels] {
        eval begin_panel
        starts_row = (p - 1) % panel_columns == 0
        if (starts_row) { set label picture_name[p] left at graph 0, screen from_top(panel_y(p) - 10) }
        set label (starts_row || !is_column ? step_name . " " : "") . picture_step[p] left \
            at graph 0, screen from_top(panel_y(p) + panel_height + 10) font font(-is_column)
        set xrange [-0.5:picture_width[p] - 0.5]
        set yrange [picture_height[p] - 0.5:-0.5]
        plot data binary array=(picture_width[p], picture_height[p]) skip=first_byte[p] \
            format="%uchar%uchar%uchar" using 1:2:3 with rgbimage
        eval end_panel
    }
    eval end_file
}
