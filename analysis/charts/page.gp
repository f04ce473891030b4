# What all charts share: terminals, the place of each panel, the heading and the legend.

here = exists("ARG0") ? ARG0 : ""
do for [i = strlen(here):1:-1] { if (here[i:i] eq "/") { break }; here = here[1:i - 1] }
data = "./" . name . ".dat"
if (here ne "") { data = (here[1:1] eq "/" ? "" : "./") . here . name . ".dat" }
output_stem = (exists("output_folder") ? output_folder : data[1:strlen(data) - strlen(name) - 4]) . name

# A gnuplot that was built without cairo still gives the SVG.
formats = strstrt(GPVAL_TERMINALS, "pngcairo") ? "svg pdf png" : "svg"
svg = sprintf('svg size %d,%d font "sans-serif,12" noenhanced background "white"', \
              page_width, page_height)
pdf = sprintf('pdfcairo size %fin,%fin font "sans-serif,12" fontscale 0.5 linewidth 1 \
               pointscale 0.7 noenhanced', page_width / 96., page_height / 96.)
png = sprintf('pngcairo size %d,%d font "sans-serif,12" fontscale 1.5 linewidth 2 \
               pointscale 2 noenhanced', 2 * page_width, 2 * page_height)
begin_page(format) = "set terminal " . value(format) . "; set output output_stem . '." . format . "'; \
    set multiplot; \
    set label heading at screen 0.5, from_top(17) center font 'sans-serif,14'"
end_page = "unset multiplot; unset output"

from_left(pixels) = real(pixels) / page_width
from_top(pixels) = 1 - real(pixels) / page_height
panel_x(p) = first_x + (p - 1) % panel_columns * step_x
panel_y(p) = first_y + (p - 1) / panel_columns * step_y
begin_panel = "set lmargin at screen from_left(panel_x(p)); \
    set rmargin at screen from_left(panel_x(p) + panel_width); \
    set tmargin at screen from_top(panel_y(p)); \
    set bmargin at screen from_top(panel_y(p) + panel_height); \
    if (exists('panel_title')) { set label panel_title[p] center \
        at screen from_left(panel_x(p) + panel_width / 2), from_top(panel_y(p) - 12) }; \
    if (exists('x_label')) { set label x_label center \
        at screen from_left(panel_x(p) + panel_width / 2), from_top(panel_y(p) + panel_height + 39) }"
y_label_at(distance) = sprintf("set label y_label center rotate by 90 at screen %f, %f", \
    from_left(panel_x(p) - distance), from_top(panel_y(p) + panel_height / 2))
end_panel = "unset label; unset arrow; unset object"

# The legend lies above the panels, where it can hide no data.
legend_x(i) = (page_width - legend_columns * legend_step) / 2 + 8 + (i - 1) % legend_columns * legend_step
legend_y(i) = 41 + (i - 1) / legend_columns * 18
legend_names = "set for [i = 1:legend_items] label legend[i] left \
    at screen from_left(legend_x(i) + 34), from_top(legend_y(i))"
legend_boxes = legend_names . "; set for [i = 1:legend_items] object i rectangle \
    from screen from_left(legend_x(i) + 10), from_top(legend_y(i) - 6) \
    to screen from_left(legend_x(i) + 28), from_top(legend_y(i) + 6) \
    noclip fillcolor linestyle i fillstyle solid border rgb '#555555'"

unset key
set pointintervalbox 0.001
set border 3 linecolor rgb "#555555"
set tics nomirror out scale 0.4 textcolor rgb "#222222"
set xtics offset 0, 0.25
set style line 100 linecolor rgb "#E3E3E3" linewidth 0.8

# An interval that is missing is drawn far outside the plot.
or_away(value, interval) = interval == interval ? value : 1e200
