/* `unsynced sleep` and `unsynced read` change the volume, sync nothing, and wait.
 * `unsynced` alone shows what is there. */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    char text[16] = "";

    if (argc == 1) {
        const int file = open("/folder/file", O_RDONLY);

        puts(file >= 0 && read(file, text, sizeof(text) - 1) > 0 ? text : "lost");
        return 0;
    }
    if (mkdir("/folder", 0700) < 0)
        return 1;

    const int file = open("/folder/file", O_WRONLY | O_CREAT, 0600);
    if (file < 0 || write(file, "kept", 4) != 4 || write(STDOUT_FILENO, "waiting\n", 8) != 8)
        return 1;
    return strcmp(argv[1], "sleep") == 0 ? (int)sleep(100000) : (int)read(STDIN_FILENO, text, 1);
}
