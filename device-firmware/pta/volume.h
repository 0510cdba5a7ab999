/* The key and the root of the sealed app's volume. No argument says whose they are. */
#ifndef WATZ_PTA_VOLUME_H
#define WATZ_PTA_VOLUME_H

#include "pta/instance.h"

/* Each is TEE_ERROR_ACCESS_DENIED before the seal, and to the apps of `watz run`. */
TEE_Result watz_volume_key(const struct watz_instance *instance, uint8_t key[WATZ_GCM_KEY_SIZE]);
TEE_Result watz_volume_read(struct watz_instance *instance, struct watz_pta_volume *volume);
TEE_Result watz_volume_write(struct watz_instance *instance, const struct watz_pta_volume *volume);

#endif
