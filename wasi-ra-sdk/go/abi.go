package watz

import (
	"structs"
	"syscall"
	"unsafe"
)

// The imports, as watz.h and wasi_ra.h declare them. A string is passed as its address and size.

type abiSecret struct {
	_       structs.HostLayout
	handle  uint32
	version uint32
	size    int64
}

func span(bytes []byte) (*byte, uint32) {
	return unsafe.SliceData(bytes), uint32(len(bytes))
}

//go:wasmimport watz secret_open
func abiSecretOpen(name string, secret *abiSecret) Code

//go:wasmimport watz secret_read
func abiSecretRead(handle uint32, buffer *byte, capacity uint32, size *uint32) Code

//go:wasmimport watz secret_close
func abiSecretClose(handle uint32) Code

//go:wasmimport watz secret_version
func abiSecretVersion(name string, version *uint32) Code

//go:wasmimport watz quote_read
func abiQuoteRead(quote uint32, buffer *byte, capacity uint32, size *uint32) Code

//go:wasmimport watz publish
func abiPublish(data *byte, size uint32) Code

//go:wasmimport watz health
func abiHealth(healthy bool) Code

//go:wasmimport watz verified_time
func abiVerifiedTime(nanoseconds *int64) Code

//go:wasmimport watz connect
func abiConnect(address string, mode Mode, fd *int32) syscall.Errno

//go:wasmimport watz listen
func abiListen(address string, fd *int32) syscall.Errno

//go:wasmimport watz stream_open
func abiStreamOpen(name string, mode Mode, fd *int32) syscall.Errno

//go:wasmimport env wasi_ra_net_handshake
func abiHandshake(host, x *byte, xSize uint32, y *byte, ySize uint32, anchor *byte, anchorSize uint32, context *uint32) Code

//go:wasmimport env wasi_ra_collect_quote
func abiCollectQuote(anchor *byte, size uint32, quote *uint32) Code

//go:wasmimport env wasi_ra_net_send_quote
func abiSendQuote(context, quote uint32) Code

//go:wasmimport env wasi_ra_net_receive_data
func abiReceiveData(context uint32, buffer *byte, size *uint32) Code

//go:wasmimport env wasi_ra_net_dispose
func abiDisposeContext(context uint32) Code

//go:wasmimport env wasi_ra_dispose_quote
func abiDisposeQuote(quote uint32) Code
