/* watz-aotc IN.wasm OUT.aot: compiles a module for the board, with fixed options. */
#include "aotc.h"

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAX_WASM_SIZE ((size_t)64 << 20)

static struct bytes read_module(const char *path)
{
    int input = strcmp(path, "-") ? open(path, O_RDONLY) : STDIN_FILENO;
    if (input < 0)
        refuse("Cannot open %s: %s.", path, strerror(errno));

    struct bytes wasm = {malloc(MAX_WASM_SIZE + 1), 0};
    if (!wasm.data)
        refuse("The compiler is out of memory.");
    while (wasm.size <= MAX_WASM_SIZE) {
        ssize_t count = read(input, wasm.data + wasm.size, MAX_WASM_SIZE + 1 - wasm.size);
        if (count < 0)
            refuse("Cannot read %s: %s.", path, strerror(errno));
        if (count == 0) {
            close(input);
            return wasm;
        }
        wasm.size += (size_t)count;
    }
    refuse("The module is over the limit of 64 MiB.");
}

static void write_all(int output, const char *path, struct bytes aot)
{
    for (size_t done = 0; done < aot.size;) {
        ssize_t count = write(output, aot.data + done, aot.size - done);
        if (count < 0)
            refuse("Cannot write %s: %s.", path, strerror(errno));
        done += (size_t)count;
    }
}

int main(int argc, char **argv)
{
    enum target target = TARGET_BOARD;
    enum effort effort = EFFORT_FULL;
    bool only_checks = false;

    for (; argc > 3; argc--, argv++) {
        if (strcmp(argv[1], "--x86-64") == 0)
            target = TARGET_X86_64;
        else if (strcmp(argv[1], "--quick") == 0)
            effort = EFFORT_QUICK;
        else if (strcmp(argv[1], "--check") == 0)
            only_checks = true;
        else
            break;
    }
    if (argc != 3)
        refuse("usage: watz-aotc [--x86-64] [--quick] [--check] IN.wasm OUT.aot    "
               "(IN.wasm may be - for standard input; --check leaves OUT.aot empty)");

    /* WAMR would run the programs that WAMRC_LLC_COMPILER and WAMRC_ASM_COMPILER name. */
    clearenv();

    struct bytes wasm = read_module(argv[1]);
    int output = open(argv[2], O_WRONLY | O_CREAT | O_TRUNC, 0666);
    if (output < 0)
        refuse("Cannot create %s: %s.", argv[2], strerror(errno));
    const char *stack_report = stack_report_create();
    confine();

    check_features(wasm);
    if (only_checks)
        validate(wasm);
    else
        write_all(output, argv[2], compile(wasm, target, effort, stack_report));
    _exit(0);
}
