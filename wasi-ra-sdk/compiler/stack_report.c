/*
 * WAMR's stack check needs each function's frame size. LLVM writes those to a named file, which
 * WAMR then opens. The confined process can open nothing, so LLVM is given "-", its name for
 * standard output, with a memory file behind it, and the linker sends WAMR's fopen() here.
 */
#include "aotc.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define REPORT_NAME "-"

/* The function that checks the stack runs before the check, on the runtime's reserve. */
#define CHECKER_PREFIX ":aot_func#"
#define MAX_CHECKER_FRAME 512

const char *stack_report_create(void)
{
    int report = memfd_create("stack-report", 0);

    if (report < 0 || dup2(report, STDOUT_FILENO) < 0)
        refuse("The compiler could not make its stack report: %s.", strerror(errno));
    return REPORT_NAME;
}

static struct bytes report_text(void)
{
    static struct bytes text;

    if (!text.data) {
        off_t size = lseek(STDOUT_FILENO, 0, SEEK_END);

        text = (struct bytes){size < 0 ? NULL : calloc((size_t)size + 1, 1), (size_t)size};
        if (!text.data || pread(STDOUT_FILENO, text.data, text.size, 0) != size)
            refuse("The compiler could not read its stack report: %s.", strerror(errno));
    }
    return text;
}

FILE *__wrap_fopen(const char *path, const char *mode)
{
    if (strcmp(path, REPORT_NAME) != 0) {
        errno = EPERM;
        return NULL;
    }
    struct bytes text = report_text();
    return fmemopen(text.data, text.size, mode);
}

/* Each line is "MODULE:FUNCTION\tBYTES\tstatic". WAMR reads past "dynamic" without a word. */
void stack_report_check(void)
{
    char *rest = (char *)report_text().data;

    for (char *line; (line = strsep(&rest, "\n")) && *line;) {
        char *kind = strchr(line, '\t');
        unsigned long frame = kind ? strtoul(kind, &kind, 10) : 0;

        if (!kind || strcmp(kind, "\tstatic") != 0)
            refuse("A function's stack frame has no fixed size, so it cannot be checked.");
        if (strstr(line, CHECKER_PREFIX) && frame > MAX_CHECKER_FRAME)
            refuse("A function has too many parameters for its stack check. "
                   "Pass them in memory.");
    }
}
