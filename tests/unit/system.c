/* Running programs: what they are given, what is learnt of them, and how their failure is told. */
#include <string.h>

#include "common/files.h"
#include "jobs/store/locks.h"
#include "jobs/system/process.h"

static void test_input_from_a_file(void) {
    struct process_request request = {.arguments = (const char *const[]){"cat", NULL},
                                      .input_path = "/proc/version"};
    g_autoptr(Process) cat = process_run(&request);
    g_assert_true(g_str_has_prefix(cat->out->str, "Linux"));
    request.input_path = "/no/such/input";
    g_autoptr(Process) unstarted = process_run(&request);
    g_autofree char *cause = process_cause(unstarted);
    g_assert_cmpstr(cause, ==, "cannot start cat: /no/such/input: No such file or directory");
}

static void test_usage(void) {
    enum { MIB = 1 << 20 };
    const char *const arguments[] = {
        "sh", "-c", "dd if=/dev/zero of=/dev/null bs=64M count=1; sleep 0.3", NULL};
    g_autoptr(Process) shell = process_run(&(struct process_request){.arguments = arguments});
    g_assert_cmpuint(shell->peak_memory / MIB, >=, 64);
    g_assert_cmpuint(shell->peak_memory / MIB, <, 80);
    g_assert_cmpfloat(shell->cpu_seconds, >, 0);
    g_assert_cmpfloat(shell->cpu_seconds, <, shell->seconds - 0.2);
}

#define HYDRA_END                                                                                  \
    "=   BAD TERMINATION OF ONE OF YOUR APPLICATION PROCESSES\n=   EXIT CODE: 11\n"                \
    "YOUR APPLICATION TERMINATED WITH THE EXIT STRING: Segmentation fault (signal 11)\n"           \
    "This typically refers to a problem with your application.\n"

static void test_last_words(void) {
    static const struct {
        const char *out, *err, *words;
    } examples[] = {
        {"result\n", "warming up\nno input\n", "no input"},
        {"", "\033[31mFATAL:  \033[0m could not open image a.sif\n\n\033[0m",
         "FATAL:   could not open image a.sif"},
        {"Lattice spacing\nERROR on proc 0: no such variable\nLast command: region\n",
         "--------\nMPI_ABORT was invoked on rank 1\n--------\n",
         "ERROR on proc 0: no such variable"},
        {"", "no input\nsrun: cluster configuration lacks support for cpu binding\n", "no input"},
        {"", "srun: no binding\nsrun: error: n3: task 0: Exited\nno input\n", "no input"},
        {"", "srun: no binding\nsrun: error: n3: task 0: Exited\nsrun: Terminating\n",
         "srun: error: n3: task 0: Exited"},
        {HYDRA_END, "", "a rank ended with Segmentation fault (signal 11)"},
        {HYDRA_END, "bad mesh\n",
         "a rank ended with Segmentation fault (signal 11), after: bad mesh"},
        {"=   KILLED BY SIGNAL: 9 (Killed)\n=   KILLED BY SIGNAL: 6 (Aborted)\n", "",
         "a rank ended with 6 (Aborted)"},
        {"",
         "Lmod has detected the following error: The following module(s) are unknown:\n\"gcc/99\"\n"
         "\nPlease check the spelling or version number.\n#%Module\n\n",
         "The following module(s) are unknown: \"gcc/99\""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(examples); i++) {
        g_autoptr(GString) out = g_string_new(examples[i].out);
        g_autoptr(GString) err = g_string_new(examples[i].err);
        g_autofree char *words = last_words(out, err);
        g_assert_cmpstr(words, ==, examples[i].words);
    }
}

static void test_beegfs_locks(void) {
    g_autofree char *folder = g_dir_make_tmp("shoal-XXXXXX", NULL);
    g_autofree char *path = g_build_filename(folder, "client.conf", NULL);
    g_autofree char *options = g_strconcat("rw,cfgFile=", path, ",relatime", NULL);
    char beegfs[] = "beegfs", ext4[] = "ext4";
    const struct mntent mount = {.mnt_type = beegfs, .mnt_opts = options};
    g_assert_null(locks_why_local(&(struct mntent){.mnt_type = ext4, .mnt_opts = options}));
    g_file_set_contents(path, "# tuneUseGlobalFileLocks = true\ntuneUseGlobalFileLocks = false\n",
                        -1, NULL);
    g_assert_nonnull(strstr(locks_why_local(&mount), "tuneUseGlobalFileLocks"));
    g_file_set_contents(path, "connUseRDMA = true\ntuneUseGlobalFileLocks   = true\n", -1, NULL);
    g_assert_null(locks_why_local(&mount));
    files_remove_tree(folder);
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/system/input-from-a-file", test_input_from_a_file);
    g_test_add_func("/system/usage", test_usage);
    g_test_add_func("/system/last-words", test_last_words);
    g_test_add_func("/system/beegfs-locks", test_beegfs_locks);
    return g_test_run();
}
