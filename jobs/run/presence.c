/* Each run holds a read lock on one byte for each of its CPUs, in a file that all can open and none
 * need create. The locks vanish with their holder, however that ends. */
#include "jobs/run/presence.h"

#include <fcntl.h>
#include <sched.h>

#include "common/error.h"

int presence_announce(void) {
    cpu_set_t cpus[8]; /* for 8,192, the most that Linux supports */
    const int file = open("/sys/devices/system/cpu/online", O_RDONLY | O_CLOEXEC);
    if (file < 0 || sched_getaffinity(0, sizeof cpus, cpus) != 0)
        return file;
    size_t shared = 0;
    for (size_t cpu = 0; cpu < 8 * sizeof cpus; cpu++) {
        if (!CPU_ISSET_S(cpu, sizeof cpus, cpus))
            continue;
        struct flock byte = {.l_type = F_RDLCK, .l_start = (off_t)cpu, .l_len = 1};
        fcntl(file, F_OFD_SETLK, &byte);
        byte.l_type = F_WRLCK;
        shared += fcntl(file, F_OFD_GETLK, &byte) == 0 && byte.l_type != F_UNLCK;
    }
    if (shared)
        message("Another Shoal run is using this machine's CPUs, so the two will disturb each "
                "other. Let it finish first, or give each its own CPUs with taskset.");
    return file;
}
