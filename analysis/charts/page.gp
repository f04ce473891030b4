# What all charts share: terminals, the place of each panel, the heading and the legend.

here = exists("ARG0") ? ARG0 : ""
do for [i = strlen(here):1:-1] { if (here[i:i] eq "/") { break }; here = here[1:i - 1] }
data = "./" . name . ".dat"
if (here ne "") { data = (here[1:1] eq "/" ? "" : "./") . here . name . ".dat" }
output_stem = (exists("output_folder") ? output_folder : data[1:strlen(data) - strlen(name) - 4]) . name

# Each is how a file's name ends. A gnuplot that was built without cairo still gives the SVG.
has_cairo = strstrt(GPVAL_TERMINALS, "pngcairo")
formats = has_cairo ? "svg column.svg pdf png column.pdf" : "svg column.svg"
font(larger) = sprintf("sans-serif,%d", (is_column ? 11 : 12) + larger)
terminal(kind) = \
    kind eq "svg" ? sprintf('svg size %d,%d background "white"', page_width, page_height) : \
    kind eq "pdf" ? sprintf('pdfcairo size %fin,%fin fontscale 0.56 linewidth 1 pointscale 0.7', \
                            page_width / 96., page_height / 96.) : \
                    sprintf('pngcairo size %d,%d fontscale 1.5 linewidth 2 pointscale 2', \
                            2 * page_width, 2 * page_height)

# Panels that do not fit a column of a paper go on further pages of the PDF.
begin_file = "is_column = format[1:6] eq 'column'; kind = format[strlen(format) - 2:]; \
    eval is_column ? column_layout : wide_layout; \
    if (kind ne 'svg' && exists('stand_ins')) { eval stand_ins }; \
    if (kind ne 'pdf') { rows_a_page = rows }; \
    page_height = top + rows_a_page * step_y; \
    eval 'set terminal ' . terminal(kind) . ' font font(0) noenhanced'; \
    set output output_stem . '.' . format"
end_file = "unset multiplot; unset output"

from_left(pixels) = real(pixels) / page_width
from_top(pixels) = 1 - real(pixels) / page_height
place(p) = (p - 1) % (rows_a_page * panel_columns)
panel_x(p) = first_x + place(p) % panel_columns * step_x
panel_y(p) = top + above + place(p) / panel_columns * step_y
begin_page = "if (p > 1) { unset multiplot }; set multiplot; \
    if (!is_column) { set label heading at screen 0.5, from_top(17) center font font(2) }; \
    if (legend_items > 0) { eval legend_names; eval legend_keys }"
begin_panel = "if (place(p) == 0) { eval begin_page }; \
    set lmargin at screen from_left(panel_x(p)); \
    set rmargin at screen from_left(panel_x(p) + panel_width); \
    set tmargin at screen from_top(panel_y(p)); \
    set bmargin at screen from_top(panel_y(p) + panel_height); \
    if (exists('panel_title')) { set label panel_title[p] center \
        at screen from_left(panel_x(p) + panel_width / 2), from_top(panel_y(p) - above + 14) }; \
    if (exists('x_label')) { set label x_label center at screen \
        from_left(panel_x(p) + panel_width / 2), from_top(panel_y(p) - above + step_y - 11) }"
y_label_at(distance) = sprintf("set label y_label center rotate by 90 at screen %f, %f", \
    from_left(panel_x(p) - distance), from_top(panel_y(p) + panel_height / 2))
end_panel = "unset label; unset arrow; unset object"

# The legend lies above the panels, where it can hide no data. A script sets legend_keys.
legend_x(i) = (page_width - legend_columns * legend_step) / 2 + 4 + (i - 1) % legend_columns * legend_step
legend_y(i) = legend_top + 7 + (i - 1) / legend_columns * 18
legend_names = "set for [i = 1:legend_items] label legend[i] left \
    at screen from_left(legend_x(i) + 33), from_top(legend_y(i))"
legend_lines = "set for [i = 1:legend_items] arrow \
    from screen from_left(legend_x(i)), from_top(legend_y(i)) \
    to screen from_left(legend_x(i) + 28), from_top(legend_y(i)) nohead linestyle i; \
    set for [i = 1:legend_items] label '' \
    at screen from_left(legend_x(i) + 14), from_top(legend_y(i)) point linestyle i"
legend_boxes = "set for [i = 1:legend_items] object i rectangle \
    from screen from_left(legend_x(i) + 10), from_top(legend_y(i) - 6) \
    to screen from_left(legend_x(i) + 28), from_top(legend_y(i) + 6) \
    noclip fillcolor linestyle i fillstyle solid border rgb '#555555'"

# Charts with a row for each point. In a column each name stands above its row, not beside it.
first_row(p) = (p - 1) * rows_a_panel + 1
last_row(p) = p < panels ? p * rows_a_panel : row_count
row_y(row) = row < first_row(p) || row > last_row(p) ? NaN : row
thickness(share) = is_column ? 0.5 * share : share
name_rows = "set yrange [p * rows_a_panel + 0.5:first_row(p) - (is_column ? 0.8 : 0.5)]; \
    set for [i = first_row(p):last_row(p)] label row_value[i] at graph 1, first i left offset 0.7, 0; \
    if (exists('row_heading')) { set label row_heading at graph 0, graph 1 left offset 0, 0.6 }; \
    if (is_column) { set for [i = first_row(p):last_row(p)] label row_name[i] \
        at graph 0, first i - 0.44 left offset 0.3, 0 front } \
    else { set for [i = 1:row_count] label row_name[i] at graph 0, first i right offset -1, 0 }"

unset key
set pointintervalbox 0.001
set border 3 linecolor rgb "#555555"
set tics nomirror out scale 0.4 textcolor rgb "#222222"
set xtics offset 0, 0.25
set style line 100 linecolor rgb "#E3E3E3" linewidth 0.8

# An interval that is missing is drawn far outside the plot.
or_away(value, interval) = interval == interval ? value : 1e200
