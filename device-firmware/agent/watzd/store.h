/* The state folder, which is watzd's working directory. docs/agent.md lists what is in it. */
#ifndef WATZD_STORE_H
#define WATZD_STORE_H

#include "agent/hex.h"
#include "agent/watzd/plan.h"

#define TRANSPORT_KEY_FILE "transport-key.pem"
#define CERTIFICATE_FILE "certificate.pem"
#define BROKER_AUTHORITY_FILE "broker-authority.pem"
#define ENROLMENT_FILE "enrolment"

struct path {
    char text[96];
};

/* Makes the folder, enters it and locks it; or exits, saying why. */
void store_open(const char *folder);

bool store_save_desired(const struct plan *plan);

/* NULL if none is stored, or if it fails its checks. */
struct plan *store_load_desired(const struct board *board);

/* Notes that the app is from now on started as the stored desired state says. */
bool store_install(const char *app);
void store_uninstall(const char *app);

/* The plan that the app was installed from, which may be `desired` itself; or NULL. */
struct plan *store_load_installed(const char *app, struct plan *desired, const struct board *board);

struct path store_bundle_path(const uint8_t hash[WATZ_DIGEST_SIZE]);
struct path store_download_path(const uint8_t hash[WATZ_DIGEST_SIZE]);
bool store_has_bundle(const uint8_t hash[WATZ_DIGEST_SIZE]);

/* Whether the file can be read and has that hash. */
bool store_file_matches(const char *path, const uint8_t hash[WATZ_DIGEST_SIZE]);

/* Removes every other bundle, whole or partial. */
void store_keep_bundles(const uint8_t *const *hashes, size_t count);

#endif
