/* Runs one command with its standard streams on a connection. */
#ifndef WATZ_DEVD_RELAY_H
#define WATZ_DEVD_RELAY_H

/* Returns once the command's output and exit status are sent, or the client has gone. */
void relay_command(int socket_fd, char *const argv[]);

#endif
