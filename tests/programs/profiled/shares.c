/* A program whose functions' times are known by construction, for the sampler.
 *
 *     shares openmp|threads|pool WORKERS READ SOLVE ASSEMBLE
 *
 * The main thread spends READ ms in read_mesh. Then the workers share SOLVE ms in solve, and each
 * spends ASSEMBLE ms in assemble. These are CPU times, so they hold on a busy machine too. */
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { MOST_WORKERS = 16 };

static struct { long workers, read, solve, assemble; } plan;

static double cpu_milliseconds(void) {
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec * 1e3 + (double)time.tv_nsec * 1e-6;
}

/* Each use has a constant of its own, so that the compiler cannot fold two functions into one. */
#define SPEND(milliseconds, constant)                                                              \
    for (const double end = cpu_milliseconds() + (double)(milliseconds);                           \
         cpu_milliseconds() < end;)                                                                \
        for (volatile uint32_t i = 0; i < 100000 + (constant);)                                    \
    i = i + 1

__attribute__((noinline)) static void read_mesh(void) {
    SPEND(plan.read, 1);
}

__attribute__((noinline)) static void solve(void) {
    SPEND((double)plan.solve / (double)plan.workers, 2);
}

__attribute__((noinline)) static void assemble(void) {
    SPEND(plan.assemble, 3);
}

__attribute__((noinline)) static void assemble_in_region(void) {
#pragma omp parallel
    {
        solve();
        SPEND(plan.assemble, 4);
    }
}

static void *work(void *unused) {
    solve();
    assemble();
    return unused;
}

int main(int argc, char **argv) {
    long *const numbers[] = {&plan.workers, &plan.read, &plan.solve, &plan.assemble};
    for (int i = 0; argc == 6 && i < 4; i++)
        *numbers[i] = strtol(argv[2 + i], NULL, 10);
    if (plan.workers < 1 || plan.workers > MOST_WORKERS)
        return 2;
    read_mesh();
    if (strcmp(argv[1], "openmp") == 0) {
        assemble_in_region();
        return 0;
    }
    const int is_pool = strcmp(argv[1], "pool") == 0;
    pthread_t threads[MOST_WORKERS];
    for (long i = 0; i < plan.workers; i++)
        if (is_pool ? fork() == 0 : pthread_create(&threads[i], NULL, work, NULL) != 0)
            _exit(!is_pool || work(NULL));
    for (long i = 0; i < plan.workers; i++)
        if (is_pool ? wait(NULL) < 0 : pthread_join(threads[i], NULL) != 0)
            return 1;
    return 0;
}
