/* usage: publisher COUNT [SIZE] publishes numbered readings; publisher time asks for the time. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <watz.h>

int main(int argc, char **argv)
{
    static char reading[20000];
    const long count = strtol(argv[1], NULL, 10);
    watz_code code = WATZ_OK;
    uint64_t time = 0;
    long done = 0;

    if (strcmp(argv[1], "time") == 0) {
        code = watz_verified_time(&time);
        printf("%s %" PRIu64 "\n", watz_code_slug(code), time);
        return 0;
    }
    for (; done < count && code == WATZ_OK; done += code == WATZ_OK) {
        const int length = snprintf(reading, sizeof(reading), "private reading %ld", done);

        code = watz_publish(reading, argc > 2 ? strtoul(argv[2], NULL, 10) : (uint32_t)length);
    }
    printf("%s %ld\n", watz_code_slug(code), done);
    return 0;
}
