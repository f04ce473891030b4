/* replay KIND SEED SECONDS: prints how long a program of so many seconds takes on a simulated
 * machine (tests/support/machine.h). The file `launches` counts the launches so far, a byte each.
 */
#include "tests/support/machine.h"

#include <stdio.h>

int main(int argc, char **argv) {
    FILE *launches = argc == 4 ? fopen("launches", "ae") : NULL;
    if (!launches)
        return 2;
    g_autoptr(Machine) machine =
        machine_create(argv[1], (guint32)g_ascii_strtoull(argv[2], NULL, 10));
    fputc('.', launches);
    double factor = 1;
    for (long launch = ftell(launches); launch > 0; launch--)
        factor = machine_next(machine);
    printf("took %.9f s\n", factor * g_ascii_strtod(argv[3], NULL));
    return fclose(launches) != 0;
}
