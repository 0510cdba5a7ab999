/* An app that does nothing, for as long as it is left to. */
#include <unistd.h>

int main(void)
{
    for (;;)
        sleep(86400);
}
