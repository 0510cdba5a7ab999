package watz

import "io"

// Secret attests to the fleet's verifier, and receives the whole of one of the app's secrets, with
// its version. Go ends an app whose memory runs out, so read a very large one with [OpenSecret].
func Secret(name string) (secret []byte, version uint32, err error) {
	reader, err := OpenSecret(name)
	if err != nil {
		return nil, 0, err
	}
	defer reader.Close()
	secret = make([]byte, reader.Size())
	if _, err := io.ReadFull(reader, secret); err != nil {
		clear(secret)
		return nil, 0, err
	}
	return secret, reader.Version(), nil
}

// SecretVersion attests, and asks only which version of a secret the app would now receive.
func SecretVersion(name string) (version uint32, err error) {
	err = check(abiSecretVersion(name, &version))
	return version, err
}

// A SecretReader gives a secret piece by piece, so it can be larger than the app's memory. Each
// piece is authenticated, but the stream can still be cut: act on it only after [io.EOF].
type SecretReader struct {
	secret abiSecret
}

// OpenSecret attests to the fleet's verifier, and asks for one of the app's secrets. Open secrets
// and channels are limited to 4 together.
func OpenSecret(name string) (*SecretReader, error) {
	reader := new(SecretReader)
	if err := check(abiSecretOpen(name, &reader.secret)); err != nil {
		return nil, err
	}
	return reader, nil
}

// Size is in bytes, as the verifier sealed it.
func (r *SecretReader) Size() int64 { return r.secret.size }

// Version counts from 1.
func (r *SecretReader) Version() uint32 { return r.secret.version }

// Read is quickest with a buffer of 64 KiB.
func (r *SecretReader) Read(buffer []byte) (int, error) {
	if len(buffer) == 0 {
		return 0, nil
	}
	var size uint32
	data, capacity := span(buffer)
	if err := check(abiSecretRead(r.secret.handle, data, capacity, &size)); err != nil {
		return 0, err
	}
	if size == 0 {
		return 0, io.EOF
	}
	return int(size), nil
}

// Close forgets the keys and whatever was not read.
func (r *SecretReader) Close() error {
	return check(abiSecretClose(r.secret.handle))
}
