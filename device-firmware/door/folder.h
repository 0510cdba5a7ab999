/* The folder that holds an app's protected volume. */
#ifndef WATZ_DOOR_FOLDER_H
#define WATZ_DOOR_FOLDER_H

#include <stdbool.h>

/* Makes it and its missing parents, for their owner alone. False sets errno. */
bool watz_folder_make(const char *path);

/* Removes as much of it as it can, and follows no link. */
void watz_folder_remove(const char *path);

#endif
