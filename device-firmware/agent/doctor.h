/* `watzctl doctor`: checks what a board needs before it can run apps. */
#ifndef WATZ_AGENT_DOCTOR_H
#define WATZ_AGENT_DOCTOR_H

/*
 * Prints a line for each check in the NULL-ended `names`, or for all if there are none.
 * Returns the exit status. The host port has its own.
 */
int doctor(const char *config, char *const *names);

#endif
