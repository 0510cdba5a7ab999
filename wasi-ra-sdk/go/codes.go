// Written by `make codes` from watz_sdk/codes.py.

package watz

const (
	// The call failed.
	ErrFailed Code = 1
	// A pointer lies outside the app's memory.
	ErrBadPointer Code = 2
	// There is no such attestation context, or it is at another step.
	ErrBadContext Code = 3
	// There is no such quote.
	ErrBadQuote Code = 4
	// Too many contexts or quotes are open at once.
	ErrTooMany Code = 5
	// The buffer is too small; the size that is needed was returned.
	ErrShortBuffer Code = 6
	// An argument has the wrong length or value.
	ErrBadArgument Code = 7
	// The verifier could not be reached, or did not answer.
	ErrUnreachable Code = 8
	// The board has too little free secure memory.
	ErrOutOfMemory Code = 9
	// The agent could not call the WATZ TA.
	ErrTeeUnavailable Code = 10
	// The message does not follow its format.
	ErrMalformed Code = 20
	// The message has a format version that this side does not know.
	ErrUnsupportedVersion Code = 21
	// A public key is not a point on P-256.
	ErrBadPoint Code = 22
	// The signer is not one of this fleet's keys.
	ErrUnknownSigner Code = 23
	// The signature does not match the content.
	ErrBadSignature Code = 24
	// The signed document is of another type.
	ErrWrongDocument Code = 25
	// An encrypted message was changed on its way.
	ErrMessageAltered Code = 26
	// The secret ended before its stated size.
	ErrStreamCut Code = 27
	// The input is over a stated limit.
	ErrTooLarge Code = 28
	// The bundle's code does not have the signed hash.
	ErrCodeAltered Code = 40
	// The bundle was compiled for another CPU or runtime.
	ErrWrongTarget Code = 41
	// The record is for another board.
	ErrWrongDevice Code = 42
	// The launch record names another release.
	ErrReleaseNotAllowed Code = 43
	// The app already has a live instance.
	ErrAlreadyRunning Code = 44
	// The instance already has an identity.
	ErrAlreadySealed Code = 45
	// The runtime could not load or instantiate the module.
	ErrLoadFailed Code = 46
	// The app's manifest does not name that host or secret.
	ErrNotInManifest Code = 47
	// The peer did not prove that it holds the verifier key.
	ErrFalseVerifier Code = 48
	// The app trapped.
	ErrTrapped Code = 49
	// The app was stopped.
	ErrStopped Code = 50
	// Too many of the app's publications are waiting, or the disk is full.
	ErrQueueFull Code = 51
	// The board has already started an app under a newer key list.
	ErrKeyListTooOld Code = 52
	// The board has moved past this launch record, or its volume was reset.
	ErrLaunchTooOld Code = 53
	// The release is below the app's minimum version.
	ErrVersionWithdrawn Code = 54
	// The app's lease has ended; it must attest before it runs again.
	ErrLeaseExpired Code = 55
	// The app said that it is unhealthy, or did not report in time.
	ErrUnhealthy Code = 56
	// The launch was not confirmed within the manifest's time-out.
	ErrConfirmTimeout Code = 57
	// The board's disk has too little room.
	ErrDiskFull Code = 58
	// The session or challenge is unknown, or has expired.
	ErrUnknownSession Code = 60
	// The session or challenge was already used.
	ErrReplayed Code = 61
	// Evidence of this kind is not accepted for this purpose.
	ErrWrongEvidenceKind Code = 62
	// The evidence was made for another session.
	ErrAnchorMismatch Code = 63
	// The board's key is not endorsed.
	ErrDeviceNotEndorsed Code = 64
	// The board is revoked.
	ErrDeviceRevoked Code = 65
	// The board is emulated, and the verifier is not in development mode.
	ErrEmulatedDevice Code = 66
	// Linux can read the board's secure memory.
	ErrMemoryUnprotected Code = 67
	// The board did not boot securely.
	ErrSecureBootOff Code = 68
	// The firmware's measurements are not accepted.
	ErrFirmwareNotAccepted Code = 69
	// The release is not approved for this app.
	ErrReleaseNotApproved Code = 70
	// No secret of that name is granted to this app on this board.
	ErrSecretNotGranted Code = 71
	// The board's id is listed with another key.
	ErrDeviceKeyMismatch Code = 72
	// The firmware is below the minimum version for its board.
	ErrFirmwareTooOld Code = 73
)

func (c Code) words() (name, meaning string) {
	switch c {
	case ErrFailed:
		return "failed", "The call failed."
	case ErrBadPointer:
		return "bad_pointer", "A pointer lies outside the app's memory."
	case ErrBadContext:
		return "bad_context", "There is no such attestation context, or it is at another step."
	case ErrBadQuote:
		return "bad_quote", "There is no such quote."
	case ErrTooMany:
		return "too_many", "Too many contexts or quotes are open at once."
	case ErrShortBuffer:
		return "short_buffer", "The buffer is too small; the size that is needed was returned."
	case ErrBadArgument:
		return "bad_argument", "An argument has the wrong length or value."
	case ErrUnreachable:
		return "unreachable", "The verifier could not be reached, or did not answer."
	case ErrOutOfMemory:
		return "out_of_memory", "The board has too little free secure memory."
	case ErrTeeUnavailable:
		return "tee_unavailable", "The agent could not call the WATZ TA."
	case ErrMalformed:
		return "malformed", "The message does not follow its format."
	case ErrUnsupportedVersion:
		return "unsupported_version", "The message has a format version that this side does not know."
	case ErrBadPoint:
		return "bad_point", "A public key is not a point on P-256."
	case ErrUnknownSigner:
		return "unknown_signer", "The signer is not one of this fleet's keys."
	case ErrBadSignature:
		return "bad_signature", "The signature does not match the content."
	case ErrWrongDocument:
		return "wrong_document", "The signed document is of another type."
	case ErrMessageAltered:
		return "message_altered", "An encrypted message was changed on its way."
	case ErrStreamCut:
		return "stream_cut", "The secret ended before its stated size."
	case ErrTooLarge:
		return "too_large", "The input is over a stated limit."
	case ErrCodeAltered:
		return "code_altered", "The bundle's code does not have the signed hash."
	case ErrWrongTarget:
		return "wrong_target", "The bundle was compiled for another CPU or runtime."
	case ErrWrongDevice:
		return "wrong_device", "The record is for another board."
	case ErrReleaseNotAllowed:
		return "release_not_allowed", "The launch record names another release."
	case ErrAlreadyRunning:
		return "already_running", "The app already has a live instance."
	case ErrAlreadySealed:
		return "already_sealed", "The instance already has an identity."
	case ErrLoadFailed:
		return "load_failed", "The runtime could not load or instantiate the module."
	case ErrNotInManifest:
		return "not_in_manifest", "The app's manifest does not name that host or secret."
	case ErrFalseVerifier:
		return "false_verifier", "The peer did not prove that it holds the verifier key."
	case ErrTrapped:
		return "trapped", "The app trapped."
	case ErrStopped:
		return "stopped", "The app was stopped."
	case ErrQueueFull:
		return "queue_full", "Too many of the app's publications are waiting, or the disk is full."
	case ErrKeyListTooOld:
		return "key_list_too_old", "The board has already started an app under a newer key list."
	case ErrLaunchTooOld:
		return "launch_too_old", "The board has moved past this launch record, or its volume was reset."
	case ErrVersionWithdrawn:
		return "version_withdrawn", "The release is below the app's minimum version."
	case ErrLeaseExpired:
		return "lease_expired", "The app's lease has ended; it must attest before it runs again."
	case ErrUnhealthy:
		return "unhealthy", "The app said that it is unhealthy, or did not report in time."
	case ErrConfirmTimeout:
		return "confirm_timeout", "The launch was not confirmed within the manifest's time-out."
	case ErrDiskFull:
		return "disk_full", "The board's disk has too little room."
	case ErrUnknownSession:
		return "unknown_session", "The session or challenge is unknown, or has expired."
	case ErrReplayed:
		return "replayed", "The session or challenge was already used."
	case ErrWrongEvidenceKind:
		return "wrong_evidence_kind", "Evidence of this kind is not accepted for this purpose."
	case ErrAnchorMismatch:
		return "anchor_mismatch", "The evidence was made for another session."
	case ErrDeviceNotEndorsed:
		return "device_not_endorsed", "The board's key is not endorsed."
	case ErrDeviceRevoked:
		return "device_revoked", "The board is revoked."
	case ErrEmulatedDevice:
		return "emulated_device", "The board is emulated, and the verifier is not in development mode."
	case ErrMemoryUnprotected:
		return "memory_unprotected", "Linux can read the board's secure memory."
	case ErrSecureBootOff:
		return "secure_boot_off", "The board did not boot securely."
	case ErrFirmwareNotAccepted:
		return "firmware_not_accepted", "The firmware's measurements are not accepted."
	case ErrReleaseNotApproved:
		return "release_not_approved", "The release is not approved for this app."
	case ErrSecretNotGranted:
		return "secret_not_granted", "No secret of that name is granted to this app on this board."
	case ErrDeviceKeyMismatch:
		return "device_key_mismatch", "The board's id is listed with another key."
	case ErrFirmwareTooOld:
		return "firmware_too_old", "The firmware is below the minimum version for its board."
	}
	return "unknown_code", "The code is unknown."
}
