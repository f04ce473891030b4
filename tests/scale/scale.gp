# Draws scale.csv: a row of panels for each network, and a line for each decomposition:halo.
# scale.sh sets networks, sizes, share, ways and ranks.

columns = words(sizes) + 1
set terminal pngcairo noenhanced size 420 * columns, 60 + 380 * words(networks) font "sans,11"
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
set xlabel "simulated ranks" offset 0, 0.6
set ylabel "efficiency"
set grid linecolor "#dddddd" linetype 1
set key outside bottom center horizontal samplen 2 font ",9"
colours = "#e69f00 #56b4e9 #009e73 #cc79a7 #0072b2 #d55e00 #000000"
halo(i) = word(ways, i)[strstrt(word(ways, i), ":") + 1:]
fixed(i) = halo(i) ne "auto"
name(i) = word(ways, i)[:strstrt(word(ways, i), ":") - 1].(fixed(i) ? ", halo ".halo(i) : "")

do for [network in networks] {
    gigabits = network[:strstrt(network, ":") - 1]
    microseconds = network[strstrt(network, ":") + 1:]
    do for [panel = 1:columns] {
        weak = panel == columns
        size = word(sizes, panel)
        set title (weak ? "weak, ".share." a rank" : "strong, ".size."x".size) \
            ."\n".gigabits." Gbit/s, ".microseconds." us"
        chosen(way) = strcol("gigabits") eq gigabits && strcol("microseconds") eq microseconds \
            && strcol("decomposition").":".strcol("halo") eq way \
            && strcol("scaling") eq (weak ? "weak" : "strong") && (weak || strcol("width") eq size)
        plot for [i = 1:words(ways)] "scale.csv" \
            using "ranks":(chosen(word(ways, i)) ? column("efficiency") : NaN) \
            with linespoints linewidth (fixed(i) ? 1 : 2.5) pointtype (fixed(i) ? 1 : 2 * i - 6) \
            pointsize 1.2 dashtype 1 + (word(ways, i) eq "auto:auto") \
            linecolor rgb word(colours, (i - 1) % words(colours) + 1) title name(i)
    }
}
unset multiplot
