package watz

import "syscall"

const quoteMax = 1024

// A Quote is signed evidence of this app on this board. An app can hold 4 at once.
type Quote struct {
	handle uint32
}

// NewQuote binds the evidence to an anchor of 8 to 64 bytes, such as a peer's nonce.
func NewQuote(anchor []byte) (*Quote, error) {
	quote := new(Quote)
	data, size := span(anchor)
	if err := check(abiCollectQuote(data, size, &quote.handle)); err != nil {
		return nil, err
	}
	return quote, nil
}

// Bytes is the evidence, as the verifier's POST /v1/verify takes it.
func (q *Quote) Bytes() ([]byte, error) {
	var size uint32
	evidence := make([]byte, quoteMax)
	if err := check(abiQuoteRead(q.handle, &evidence[0], quoteMax, &size)); err != nil {
		return nil, err
	}
	return evidence[:size], nil
}

// Close frees the quote.
func (q *Quote) Close() error {
	return check(abiDisposeQuote(q.handle))
}

// A VerifierKey is a point on P-256, big-endian.
type VerifierKey struct {
	X, Y [32]byte
}

// A Channel gives the steps of WASI-RA, for a verifier other than the fleet's. [Secret] is simpler.
type Channel struct {
	context uint32
	anchor  [32]byte
}

// OpenChannel takes one of the app's verifiers, or "" for the fleet's. With a nil key, the peer
// must prove that it holds the fleet's verifier key.
func OpenChannel(host string, key *VerifierKey) (*Channel, error) {
	text, err := syscall.BytePtrFromString(host)
	if err != nil {
		return nil, ErrBadArgument
	}
	var x, y *byte
	var size uint32
	if key != nil {
		x, y, size = &key.X[0], &key.Y[0], uint32(len(key.X))
	}
	channel := new(Channel)
	anchor, anchorSize := span(channel.anchor[:])
	code := abiHandshake(text, x, size, y, size, anchor, anchorSize, &channel.context)
	if code != 0 {
		return nil, code
	}
	return channel, nil
}

// Anchor is what a quote must be bound to if it is to release a secret.
func (c *Channel) Anchor() []byte { return c.anchor[:] }

// Exchange sends the quote, once, and receives the secret named "default", or the refusal.
func (c *Channel) Exchange(quote *Quote) ([]byte, error) {
	if err := check(abiSendQuote(c.context, quote.handle)); err != nil {
		return nil, err
	}
	var size uint32
	code := abiReceiveData(c.context, nil, &size)
	secret := make([]byte, size)
	if code == ErrShortBuffer {
		code = abiReceiveData(c.context, &secret[0], &size)
	}
	if code != 0 {
		return nil, code
	}
	return secret, nil
}

// Close forgets the channel's keys.
func (c *Channel) Close() error {
	return check(abiDisposeContext(c.context))
}
