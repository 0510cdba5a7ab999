/* The folder that holds an app's protected volume: STATE/volumes/APP. */
#ifndef WATZ_AGENT_VOLUME_FOLDER_H
#define WATZ_AGENT_VOLUME_FOLDER_H

#include "wire/bytes.h"

#include <sys/types.h>

/*
 * Makes the folder if need be, gives it to `owner`, and makes it the working directory, which is
 * then the owner's only way to it. Returns a descriptor for the call below, or -1 with errno.
 */
int volume_folder_enter(const char *state, const char *app, uid_t owner);

/* Throws away the volume of a `watz run`; what a killed process left goes at the next start. */
void volume_folder_leave(int folder, const char *app);

#endif
