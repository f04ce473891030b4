// The queue workload on std::priority_queue, as the rival of Shoal's own queues. Like them it keeps
// the period in the entry, compares without a branch, and does not time the filling.
#include "kernels/mix.h"

#include <charconv>
#include <chrono>
#include <cinttypes>
#include <cstdio>
#include <cstring>
#include <queue>
#include <vector>

namespace {

struct Entry {
    uint64_t due, arrival;
    uint32_t id, period;
};

struct Later {
    bool operator()(const Entry &a, const Entry &b) const {
        return (__uint128_t{a.due} << 64 | a.arrival) > (__uint128_t{b.due} << 64 | b.arrival);
    }
};

bool read_count(const char *text, uint64_t &count) {
    const char *end = text + std::strlen(text);
    const auto result = std::from_chars(text, end, count);
    return result.ec == std::errc{} && result.ptr == end;
}

} // namespace

int main(int argc, char **argv) {
    uint64_t size, steps, max_period, seed;
    if (argc != 5 || !read_count(argv[1], size) || !read_count(argv[2], steps) ||
        !read_count(argv[3], max_period) || !read_count(argv[4], seed) || max_period == 0) {
        std::fputs("usage: priority_queue SIZE STEPS MAX_PERIOD SEED, all in digits\n", stderr);
        return 2;
    }

    std::priority_queue<Entry, std::vector<Entry>, Later> queue;
    uint64_t arrivals = 0;
    for (uint32_t id = 0; id <= size; id++) {
        const auto period = static_cast<uint32_t>(id ? 1 + mix(mix(seed) ^ id) % max_period : 1);
        queue.push({period, arrivals++, id, period});
    }

    uint64_t checksum = 0;
    const auto start = std::chrono::steady_clock::now();
    while (queue.top().due <= steps) {
        const Entry entry = queue.top();
        queue.pop();
        checksum = checksum * 0x100000001B3 + entry.id + 1;
        queue.push({entry.due + entry.period, arrivals++, entry.id, entry.period});
    }
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;

    std::printf("seconds %.9f\nwork %" PRIu64 "\nchecksum 0x%016" PRIx64 "\n", taken.count(),
                arrivals - size - 1, checksum);
    return 0;
}
