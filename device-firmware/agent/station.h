/* Answers the factory station. docs/provisioning.md has the lines. */
#ifndef WATZ_AGENT_STATION_H
#define WATZ_AGENT_STATION_H

#include <stdbool.h>
#include <stdio.h>

/* Until the input ends. False if reading or writing failed. */
bool station_serve(FILE *input, FILE *output);

#endif
