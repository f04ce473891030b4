# Draws scale.csv: a row of panels for each network, and a line for each halo.
# scale.sh sets networks, sizes, share, halos and ranks.

columns = words(sizes) + 1
set terminal pngcairo noenhanced size 420 * columns, 60 + 350 * words(networks) font "sans,11"
set output "scale.png"
set datafile separator comma
set datafile missing NaN

set multiplot layout words(networks), columns \
    title "SIMULATED: the mpi variant's efficiency as SimGrid predicts it" font "sans,14"
set logscale x 2
set xtics ()
set for [count in ranks] xtics add (count count + 0)
set xrange [word(ranks, 1) / 1.3 : word(ranks, words(ranks)) * 1.3]
set yrange [0:1.05]
set xlabel "simulated ranks"
set ylabel "efficiency"
set grid linecolor "#dddddd" linetype 1
set key outside bottom center horizontal samplen 2
colours = "#d55e00 #0072b2 #009e73 #cc79a7 #e69f00 #56b4e9"

do for [network in networks] {
    gigabits = network[:strstrt(network, ":") - 1]
    microseconds = network[strstrt(network, ":") + 1:]
    do for [panel = 1:columns] {
        weak = panel == columns
        size = word(sizes, panel)
        set title (weak ? "weak, ".share." a rank" : "strong, ".size."x".size) \
            ."\n".gigabits." Gbit/s, ".microseconds." us"
        chosen(halo) = strcol("gigabits") eq gigabits && strcol("microseconds") eq microseconds \
            && strcol("halo") eq halo && strcol("scaling") eq (weak ? "weak" : "strong") \
            && (weak || strcol("width") eq size)
        auto(i) = word(halos, i) eq "auto"
        plot for [i = 1:words(halos)] "scale.csv" \
            using "ranks":(chosen(word(halos, i)) ? column("efficiency") : NaN) \
            with linespoints linewidth 2 pointtype 2 * i + 2 pointsize 1.3 dashtype 1 + auto(i) \
            linecolor rgb (auto(i) ? "black" : word(colours, i)) title "halo ".word(halos, i)
    }
}
unset multiplot
