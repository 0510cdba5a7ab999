// Package watz is what a WATZ app can do beyond WASI: receive secrets, publish, report its health
// and attest. It builds for GOOS=wasip1 GOARCH=wasm.
//
// Secrets, addresses and streams are reached only if watz.toml names them. Root on the board can
// read and forge standard streams, sockets and named streams. A call that waits for the verifier
// holds up every goroutine.
package watz

import "time"

// A Code says why a call failed. Compare it with a constant, such as [ErrSecretNotGranted].
type Code uint32

// Name is the code's stable name, such as "secret_not_granted".
func (c Code) Name() string {
	name, _ := c.words()
	return name
}

func (c Code) Error() string {
	name, meaning := c.words()
	return name + ": " + meaning
}

func check(code Code) error {
	if code == 0 {
		return nil
	}
	return code
}

// Publish sends up to 16 KiB to the app's readers, sealed so that root can neither read nor forge
// it. It returns once the message is queued on the board, online or not.
func Publish(message []byte) error {
	return check(abiPublish(span(message)))
}

// Health tells the board how the app is doing. The health table of watz.toml says how often it must.
func Health(healthy bool) error {
	return check(abiHealth(healthy))
}

// VerifiedTime asks the fleet's verifier for the time. Root can delay the answer but not forge or
// replay it, so it is now at least that late.
func VerifiedTime() (time.Time, error) {
	var nanoseconds int64
	if err := check(abiVerifiedTime(&nanoseconds)); err != nil {
		return time.Time{}, err
	}
	return time.Unix(0, nanoseconds), nil
}
