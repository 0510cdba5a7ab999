/* Written by `make codes` from watz_sdk/codes.py. */
#ifndef WATZ_CODES_H
#define WATZ_CODES_H

/* clang-format off */
#define WATZ_CODES(X) \
    X(OK, 0, "ok", "Done.") \
    X(FAILED, 1, "failed", "The call failed.") \
    X(BAD_POINTER, 2, "bad_pointer", "A pointer lies outside the app's memory.") \
    X(BAD_CONTEXT, 3, "bad_context", "There is no such attestation context, or it is at another step.") \
    X(BAD_QUOTE, 4, "bad_quote", "There is no such quote.") \
    X(TOO_MANY, 5, "too_many", "Too many contexts or quotes are open at once.") \
    X(SHORT_BUFFER, 6, "short_buffer", "The buffer is too small; the size that is needed was returned.") \
    X(BAD_ARGUMENT, 7, "bad_argument", "An argument has the wrong length or value.") \
    X(UNREACHABLE, 8, "unreachable", "The verifier could not be reached, or did not answer.") \
    X(OUT_OF_MEMORY, 9, "out_of_memory", "The board has too little free secure memory.") \
    X(TEE_UNAVAILABLE, 10, "tee_unavailable", "The agent could not call the WATZ TA.") \
    X(MALFORMED, 20, "malformed", "The message does not follow its format.") \
    X(UNSUPPORTED_VERSION, 21, "unsupported_version", "The message has a format version that this side does not know.") \
    X(BAD_POINT, 22, "bad_point", "A public key is not a point on P-256.") \
    X(UNKNOWN_SIGNER, 23, "unknown_signer", "The signer is not one of this fleet's keys.") \
    X(BAD_SIGNATURE, 24, "bad_signature", "The signature does not match the content.") \
    X(WRONG_DOCUMENT, 25, "wrong_document", "The signed document is of another type.") \
    X(MESSAGE_ALTERED, 26, "message_altered", "An encrypted message was changed on its way.") \
    X(STREAM_CUT, 27, "stream_cut", "The secret ended before its stated size.") \
    X(TOO_LARGE, 28, "too_large", "The input is over a stated limit.") \
    X(CODE_ALTERED, 40, "code_altered", "The bundle's code does not have the signed hash.") \
    X(WRONG_TARGET, 41, "wrong_target", "The bundle was compiled for another CPU or runtime.") \
    X(WRONG_DEVICE, 42, "wrong_device", "The record is for another board.") \
    X(RELEASE_NOT_ALLOWED, 43, "release_not_allowed", "The launch record names another release.") \
    X(ALREADY_RUNNING, 44, "already_running", "The app already has a live instance.") \
    X(ALREADY_SEALED, 45, "already_sealed", "The instance already has an identity.") \
    X(LOAD_FAILED, 46, "load_failed", "The runtime could not load or instantiate the module.") \
    X(NOT_IN_MANIFEST, 47, "not_in_manifest", "The app's manifest does not name that host or secret.") \
    X(FALSE_VERIFIER, 48, "false_verifier", "The peer did not prove that it holds the verifier key.") \
    X(TRAPPED, 49, "trapped", "The app trapped.") \
    X(STOPPED, 50, "stopped", "The app was stopped.") \
    X(QUEUE_FULL, 51, "queue_full", "Too many of the app's publications are waiting, or the disk is full.") \
    X(KEY_LIST_TOO_OLD, 52, "key_list_too_old", "The board has already started an app under a newer key list.") \
    X(LAUNCH_TOO_OLD, 53, "launch_too_old", "The board has moved past this launch record, or its volume was reset.") \
    X(VERSION_WITHDRAWN, 54, "version_withdrawn", "The release is below the app's minimum version.") \
    X(LEASE_EXPIRED, 55, "lease_expired", "The app's lease has ended; it must attest before it runs again.") \
    X(UNHEALTHY, 56, "unhealthy", "The app said that it is unhealthy, or did not report in time.") \
    X(CONFIRM_TIMEOUT, 57, "confirm_timeout", "The launch was not confirmed within the manifest's time-out.") \
    X(DISK_FULL, 58, "disk_full", "The board's disk has too little room.") \
    X(UNKNOWN_SESSION, 60, "unknown_session", "The session or challenge is unknown, or has expired.") \
    X(REPLAYED, 61, "replayed", "The session or challenge was already used.") \
    X(WRONG_EVIDENCE_KIND, 62, "wrong_evidence_kind", "Evidence of this kind is not accepted for this purpose.") \
    X(ANCHOR_MISMATCH, 63, "anchor_mismatch", "The evidence was made for another session.") \
    X(DEVICE_NOT_ENDORSED, 64, "device_not_endorsed", "The board's key is not endorsed.") \
    X(DEVICE_REVOKED, 65, "device_revoked", "The board is revoked.") \
    X(EMULATED_DEVICE, 66, "emulated_device", "The board is emulated, and the verifier is not in development mode.") \
    X(MEMORY_UNPROTECTED, 67, "memory_unprotected", "Linux can read the board's secure memory.") \
    X(SECURE_BOOT_OFF, 68, "secure_boot_off", "The board did not boot securely.") \
    X(FIRMWARE_NOT_ACCEPTED, 69, "firmware_not_accepted", "The firmware's measurements are not accepted.") \
    X(RELEASE_NOT_APPROVED, 70, "release_not_approved", "The release is not approved for this app.") \
    X(SECRET_NOT_GRANTED, 71, "secret_not_granted", "No secret of that name is granted to this app on this board.") \
    X(DEVICE_KEY_MISMATCH, 72, "device_key_mismatch", "The board's id is listed with another key.") \
    X(FIRMWARE_TOO_OLD, 73, "firmware_too_old", "The firmware is below the minimum version for its board.")

#define WATZ_CODE_ENUMERATOR(name, number, slug, meaning) WATZ_##name = (number),
typedef enum { WATZ_CODES(WATZ_CODE_ENUMERATOR) } watz_code;

#define WATZ_CODE_SLUG(name, number, slug, meaning) case (number): return (slug);
static inline const char *watz_code_slug(int code)
{
    switch (code) { WATZ_CODES(WATZ_CODE_SLUG) default: return "unknown_code"; }
}

#define WATZ_CODE_MEANING(name, number, slug, meaning) case (number): return (meaning);
static inline const char *watz_code_meaning(int code)
{
    switch (code) { WATZ_CODES(WATZ_CODE_MEANING) default: return "The code is unknown."; }
}
/* clang-format on */

#endif
