# Pictures side by side. The data are their pixels, three bytes each, one picture after another.

unset tics
set border 15

do for [format in formats] {
    eval begin_page(format)
    if (legend_items > 0) { eval legend_boxes }
    do for [p = 1:panels] {
        eval begin_panel
        set xrange [-0.5:picture_width[p] - 0.5]
        set yrange [picture_height[p] - 0.5:-0.5]
        plot data binary array=(picture_width[p], picture_height[p]) skip=first_byte[p] \
            format="%uchar%uchar%uchar" using 1:2:3 with rgbimage
        eval end_panel
    }
    eval end_page
}
