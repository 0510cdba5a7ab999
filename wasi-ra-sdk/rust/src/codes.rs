// Written by `make codes` from watz_sdk/codes.py.

#[rustfmt::skip]
impl crate::Error {
    /// The call failed.
    pub const FAILED: Self = Self(1);
    /// A pointer lies outside the app's memory.
    pub const BAD_POINTER: Self = Self(2);
    /// There is no such attestation context, or it is at another step.
    pub const BAD_CONTEXT: Self = Self(3);
    /// There is no such quote.
    pub const BAD_QUOTE: Self = Self(4);
    /// Too many contexts or quotes are open at once.
    pub const TOO_MANY: Self = Self(5);
    /// The buffer is too small; the size that is needed was returned.
    pub const SHORT_BUFFER: Self = Self(6);
    /// An argument has the wrong length or value.
    pub const BAD_ARGUMENT: Self = Self(7);
    /// The verifier could not be reached, or did not answer.
    pub const UNREACHABLE: Self = Self(8);
    /// The board has too little free secure memory.
    pub const OUT_OF_MEMORY: Self = Self(9);
    /// The agent could not call the WATZ TA.
    pub const TEE_UNAVAILABLE: Self = Self(10);
    /// The message does not follow its format.
    pub const MALFORMED: Self = Self(20);
    /// The message has a format version that this side does not know.
    pub const UNSUPPORTED_VERSION: Self = Self(21);
    /// A public key is not a point on P-256.
    pub const BAD_POINT: Self = Self(22);
    /// The signer is not one of this fleet's keys.
    pub const UNKNOWN_SIGNER: Self = Self(23);
    /// The signature does not match the content.
    pub const BAD_SIGNATURE: Self = Self(24);
    /// The signed document is of another type.
    pub const WRONG_DOCUMENT: Self = Self(25);
    /// An encrypted message was changed on its way.
    pub const MESSAGE_ALTERED: Self = Self(26);
    /// The secret ended before its stated size.
    pub const STREAM_CUT: Self = Self(27);
    /// The input is over a stated limit.
    pub const TOO_LARGE: Self = Self(28);
    /// The bundle's code does not have the signed hash.
    pub const CODE_ALTERED: Self = Self(40);
    /// The bundle was compiled for another CPU or runtime.
    pub const WRONG_TARGET: Self = Self(41);
    /// The record is for another board.
    pub const WRONG_DEVICE: Self = Self(42);
    /// The launch record names another release.
    pub const RELEASE_NOT_ALLOWED: Self = Self(43);
    /// The app already has a live instance.
    pub const ALREADY_RUNNING: Self = Self(44);
    /// The instance already has an identity.
    pub const ALREADY_SEALED: Self = Self(45);
    /// The runtime could not load or instantiate the module.
    pub const LOAD_FAILED: Self = Self(46);
    /// The app's manifest does not name that host or secret.
    pub const NOT_IN_MANIFEST: Self = Self(47);
    /// The peer did not prove that it holds the verifier key.
    pub const FALSE_VERIFIER: Self = Self(48);
    /// The app trapped.
    pub const TRAPPED: Self = Self(49);
    /// The app was stopped.
    pub const STOPPED: Self = Self(50);
    /// Too many of the app's publications are waiting, or the disk is full.
    pub const QUEUE_FULL: Self = Self(51);
    /// The board has already started an app under a newer key list.
    pub const KEY_LIST_TOO_OLD: Self = Self(52);
    /// The board has moved past this launch record, or its volume was reset.
    pub const LAUNCH_TOO_OLD: Self = Self(53);
    /// The release is below the app's minimum version.
    pub const VERSION_WITHDRAWN: Self = Self(54);
    /// The app's lease has ended; it must attest before it runs again.
    pub const LEASE_EXPIRED: Self = Self(55);
    /// The app said that it is unhealthy, or did not report in time.
    pub const UNHEALTHY: Self = Self(56);
    /// The launch was not confirmed within the manifest's time-out.
    pub const CONFIRM_TIMEOUT: Self = Self(57);
    /// The board's disk has too little room.
    pub const DISK_FULL: Self = Self(58);
    /// The session or challenge is unknown, or has expired.
    pub const UNKNOWN_SESSION: Self = Self(60);
    /// The session or challenge was already used.
    pub const REPLAYED: Self = Self(61);
    /// Evidence of this kind is not accepted for this purpose.
    pub const WRONG_EVIDENCE_KIND: Self = Self(62);
    /// The evidence was made for another session.
    pub const ANCHOR_MISMATCH: Self = Self(63);
    /// The board's key is not endorsed.
    pub const DEVICE_NOT_ENDORSED: Self = Self(64);
    /// The board is revoked.
    pub const DEVICE_REVOKED: Self = Self(65);
    /// The board is emulated, and the verifier is not in development mode.
    pub const EMULATED_DEVICE: Self = Self(66);
    /// Linux can read the board's secure memory.
    pub const MEMORY_UNPROTECTED: Self = Self(67);
    /// The board did not boot securely.
    pub const SECURE_BOOT_OFF: Self = Self(68);
    /// The firmware's measurements are not accepted.
    pub const FIRMWARE_NOT_ACCEPTED: Self = Self(69);
    /// The release is not approved for this app.
    pub const RELEASE_NOT_APPROVED: Self = Self(70);
    /// No secret of that name is granted to this app on this board.
    pub const SECRET_NOT_GRANTED: Self = Self(71);
    /// The board's id is listed with another key.
    pub const DEVICE_KEY_MISMATCH: Self = Self(72);
    /// The firmware is below the minimum version for its board.
    pub const FIRMWARE_TOO_OLD: Self = Self(73);

    pub(crate) fn words(self) -> (&'static str, &'static str) {
        match self.0 {
            1 => ("failed", "The call failed."),
            2 => ("bad_pointer", "A pointer lies outside the app's memory."),
            3 => ("bad_context", "There is no such attestation context, or it is at another step."),
            4 => ("bad_quote", "There is no such quote."),
            5 => ("too_many", "Too many contexts or quotes are open at once."),
            6 => ("short_buffer", "The buffer is too small; the size that is needed was returned."),
            7 => ("bad_argument", "An argument has the wrong length or value."),
            8 => ("unreachable", "The verifier could not be reached, or did not answer."),
            9 => ("out_of_memory", "The board has too little free secure memory."),
            10 => ("tee_unavailable", "The agent could not call the WATZ TA."),
            20 => ("malformed", "The message does not follow its format."),
            21 => ("unsupported_version", "The message has a format version that this side does not know."),
            22 => ("bad_point", "A public key is not a point on P-256."),
            23 => ("unknown_signer", "The signer is not one of this fleet's keys."),
            24 => ("bad_signature", "The signature does not match the content."),
            25 => ("wrong_document", "The signed document is of another type."),
            26 => ("message_altered", "An encrypted message was changed on its way."),
            27 => ("stream_cut", "The secret ended before its stated size."),
            28 => ("too_large", "The input is over a stated limit."),
            40 => ("code_altered", "The bundle's code does not have the signed hash."),
            41 => ("wrong_target", "The bundle was compiled for another CPU or runtime."),
            42 => ("wrong_device", "The record is for another board."),
            43 => ("release_not_allowed", "The launch record names another release."),
            44 => ("already_running", "The app already has a live instance."),
            45 => ("already_sealed", "The instance already has an identity."),
            46 => ("load_failed", "The runtime could not load or instantiate the module."),
            47 => ("not_in_manifest", "The app's manifest does not name that host or secret."),
            48 => ("false_verifier", "The peer did not prove that it holds the verifier key."),
            49 => ("trapped", "The app trapped."),
            50 => ("stopped", "The app was stopped."),
            51 => ("queue_full", "Too many of the app's publications are waiting, or the disk is full."),
            52 => ("key_list_too_old", "The board has already started an app under a newer key list."),
            53 => ("launch_too_old", "The board has moved past this launch record, or its volume was reset."),
            54 => ("version_withdrawn", "The release is below the app's minimum version."),
            55 => ("lease_expired", "The app's lease has ended; it must attest before it runs again."),
            56 => ("unhealthy", "The app said that it is unhealthy, or did not report in time."),
            57 => ("confirm_timeout", "The launch was not confirmed within the manifest's time-out."),
            58 => ("disk_full", "The board's disk has too little room."),
            60 => ("unknown_session", "The session or challenge is unknown, or has expired."),
            61 => ("replayed", "The session or challenge was already used."),
            62 => ("wrong_evidence_kind", "Evidence of this kind is not accepted for this purpose."),
            63 => ("anchor_mismatch", "The evidence was made for another session."),
            64 => ("device_not_endorsed", "The board's key is not endorsed."),
            65 => ("device_revoked", "The board is revoked."),
            66 => ("emulated_device", "The board is emulated, and the verifier is not in development mode."),
            67 => ("memory_unprotected", "Linux can read the board's secure memory."),
            68 => ("secure_boot_off", "The board did not boot securely."),
            69 => ("firmware_not_accepted", "The firmware's measurements are not accepted."),
            70 => ("release_not_approved", "The release is not approved for this app."),
            71 => ("secret_not_granted", "No secret of that name is granted to this app on this board."),
            72 => ("device_key_mismatch", "The board's id is listed with another key."),
            73 => ("firmware_too_old", "The firmware is below the minimum version for its board."),
            _ => ("unknown_code", "The code is unknown."),
        }
    }
}
