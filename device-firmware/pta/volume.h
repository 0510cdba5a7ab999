/* The keys of the sealed app, and the root of its volume. No argument says whose they are. */
#ifndef WATZ_PTA_VOLUME_H
#define WATZ_PTA_VOLUME_H

#include "pta/instance.h"

/* For an instance that has a record. Lock the records. */
TEE_Result watz_volume_key(const struct watz_instance *instance, uint8_t key[WATZ_GCM_KEY_SIZE]);
TEE_Result watz_sealing_key(const struct watz_instance *instance, uint8_t key[WATZ_GCM_KEY_SIZE]);
TEE_Result watz_volume_read(const struct watz_instance *instance, struct watz_pta_volume *volume);
TEE_Result watz_volume_write(const struct watz_instance *instance,
                             const struct watz_pta_volume *volume);

#endif
