/* many-ranks RANKS FOLDER: takes the reports of so many made-up ranks, 100 to a node, through the
 * sums of the harness and through the files of shoal-place. Prints, for the busiest rank, its CPU
 * seconds and its bytes; the CPU seconds of all ranks; those of `shoal-place --collect`; and the
 * placement. */
#include "common/error.h"
#include "common/files.h"
#include "common/number.h"
#include "drivers/rank/instruments.h"
#include "drivers/rank/place/records.h"

#include <malloc.h>
#include <math.h>
#include <time.h>

enum { RANKS_PER_NODE = 100 };

static const struct keys keys = {.threads = 1};

static double cpu_seconds(void) {
    return (double)clock() / CLOCKS_PER_SEC;
}

static char *text_of_node(uint32_t node) {
    GString *text = g_string_new(NULL);
    g_autofree char *host = g_strdup_printf("n%u", node + 1);
    for (uint32_t cpu = 0; cpu < RANKS_PER_NODE; cpu++) {
        g_autoptr(RankReport) report = rank_report_create((uint64_t)node * RANKS_PER_NODE + cpu);
        report->state = RANK_BOUND;
        report->host = g_intern_string(host);
        report->cpus = report->cores = g_intern_string(number_count(cpu).text);
        g_autofree char *line = rank_report_to_text(report);
        g_string_append(text, line);
    }
    return g_string_free(text, false);
}

struct mail {
    GBytes **sent; /* by each node */
    uint32_t node;
};

static void send_sums(void *context, G_GNUC_UNUSED uint32_t to, GBytes *bytes) {
    const struct mail *mail = context;
    mail->sent[mail->node] = g_bytes_ref(bytes);
}

static GBytes *receive_sums(void *context, uint32_t from) {
    return g_steal_pointer(&((const struct mail *)context)->sent[from]);
}

struct cost {
    double busiest, bytes, all;
};

/* The last node goes first, so that each finds what it waits for. All of a node's ranks read its
 * reports, and the first sums them up. */
static struct cost reduce(uint32_t nodes, struct record *columns) {
    g_autofree GBytes **sent = g_new0(GBytes *, nodes);
    struct cost cost = {0};
    for (uint32_t node = nodes; node-- > 0;) {
        g_autofree char *text = text_of_node(node);
        const double before = (double)mallinfo2().uordblks, start = cpu_seconds();
        g_autoptr(GPtrArray) reports = rank_reports_from_text(text);
        const double reading = cpu_seconds() - start;
        g_autoptr(Sums) sums = sums_create();
        instruments_sum_up(reports, &keys, sums);
        sums_reduce(sums, node, nodes,
                    &(struct sums_post){send_sums, receive_sums, &(struct mail){sent, node}});
        if (node == 0 && !instruments_conclude(sums, &keys, columns, NULL))
            g_error("the placement was refused");
        cost.busiest = cpu_seconds() - start;
        cost.all += cost.busiest + (RANKS_PER_NODE - 1) * reading;
        cost.bytes = fmax(cost.bytes, (double)mallinfo2().uordblks - before);
    }
    return cost;
}

static void sum_up(const GPtrArray *node, void *sums) {
    instruments_sum_up(node, &keys, sums);
}

static double collect(uint32_t nodes, const char *folder, struct record *columns) {
    files_make_folder(folder, NULL);
    for (uint32_t node = 0; node < nodes; node++) {
        g_autofree char *text = text_of_node(node),
                        *path = g_strdup_printf("%s/n%u.node", folder, node + 1);
        g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0666, NULL);
    }
    const double start = cpu_seconds();
    g_autoptr(Sums) sums = sums_create();
    if (!records_read(folder, (uint64_t)nodes * RANKS_PER_NODE, sum_up, sums, NULL) ||
        !instruments_conclude(sums, &keys, columns, NULL))
        g_error("the records were refused");
    const double seconds = cpu_seconds() - start;
    files_remove_tree(folder);
    return seconds;
}

int main(int argc, char **argv) {
    const uint32_t nodes =
        argc == 3 ? (uint32_t)g_ascii_strtoull(argv[1], NULL, 10) / RANKS_PER_NODE : 0;
    if (!nodes)
        return EXIT_BAD_INPUT;
    g_autoptr(Record) reduced = record_create(), collected = record_create();
    const struct cost cost = reduce(nodes, reduced);
    const double collecting = collect(nodes, argv[2], collected);
    printf("%g %g %g %g %s\n", cost.busiest, cost.bytes, cost.all, collecting,
           record_get(reduced, "placement"));
    return !record_is(collected, "placement", record_get(reduced, "placement"));
}
