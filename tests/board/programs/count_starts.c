/* Prints how often it has started with this volume. */
#include <stdio.h>

int main(void)
{
    FILE *marks = fopen("/starts", "a");

    if (!marks)
        return 1;
    fputc('x', marks);
    fflush(marks);
    printf("%ld\n", ftell(marks));
    return fclose(marks);
}
