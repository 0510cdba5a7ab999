/* The state folder, which is watzd's working directory. docs/agent.md lists what is in it. */
#ifndef WATZD_STORE_H
#define WATZD_STORE_H

#include "agent/hex.h"
#include "agent/watzd/plan.h"

#define TRANSPORT_KEY_FILE "transport-key.pem"
#define CERTIFICATE_FILE "certificate.pem"
#define BROKER_AUTHORITY_FILE "broker-authority.pem"
#define ENROLMENT_FILE "enrolment"

/* The desired and the confirmed one of each app, and those of as many apps that are leaving. */
#define STORE_BUNDLES_MAX (3 * WATZ_APPS_MAX)

struct path {
    char text[96];
};

/* Makes the folder, enters it and locks it; or exits, saying why. */
void store_open(const char *folder);

bool store_save_desired(const struct plan *plan);

/* NULL if none is stored, or if it fails its checks. */
struct plan *store_load_desired(const struct board *board);

/* Notes that the app's launch in the stored desired state is its confirmed one. */
bool store_confirm(const char *app);

/* The plan that holds the app's confirmed launch, which may be `desired` itself; or NULL. */
struct plan *store_load_confirmed(const char *app, struct plan *desired, const struct board *board);

struct path store_trial_path(const char *app);
void store_forget_trial(const char *app);

/* Removes what is noted of every other app. Volumes stay. */
void store_keep_apps(const char *const *names, size_t count);

struct path store_bundle_path(const uint8_t hash[WATZ_DIGEST_SIZE]);
struct path store_download_path(const uint8_t hash[WATZ_DIGEST_SIZE]);
bool store_has_bundle(const uint8_t hash[WATZ_DIGEST_SIZE]);

/* Whether the first `size` bytes of the file can be read, and have that hash. */
bool store_file_matches(const char *path, uint64_t size, const uint8_t hash[WATZ_DIGEST_SIZE]);

/* Removes every other bundle, whole or partial. */
void store_keep_bundles(const uint8_t *const *hashes, size_t count);

/* In bytes, for a user who is not root. */
uint64_t store_free_space(void);

#endif
