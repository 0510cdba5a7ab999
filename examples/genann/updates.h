/* The model in use: where it comes from, and how it outlasts a restart. */
#ifndef UPDATES_H
#define UPDATES_H

#include "model.h"

#include <watz.h>

struct updates {
    const struct samples *samples; /* that each model must pass */
    genann *network;               /* NULL until there is one */
    uint32_t version;
    uint32_t refused_version; /* so that it is not fetched again */
    watz_code trouble;        /* so that it is logged once */
};

/* Takes the model that the volume holds, if there is one. It needs no network. */
void updates_restore(struct updates *updates);

/* Attests, and switches to the verifier's version if that is another one, and good. */
void updates_check(struct updates *updates);

#endif
