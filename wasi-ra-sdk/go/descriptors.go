package watz

import (
	"os"
	"syscall"
)

// A Mode says what waits during a read or write.
type Mode uint32

const (
	// Blocking holds up every goroutine.
	Blocking Mode = 0
	// NonBlocking lets Go run other goroutines meanwhile.
	NonBlocking Mode = 4
)

// Connect connects to an address that watz.toml lists, such as "tcp://example.com:443".
// net.FileConn makes a net.Conn of the file, and the socket stays open until both are closed. This
// package leaves net out, as it is large.
func Connect(address string, mode Mode) (*os.File, error) {
	var fd int32
	errno := abiConnect(address, mode, &fd)
	return file("connect", address, fd, errno)
}

// Listen gives the socket for an address that watz.toml lists, for net.FileListener. While it is
// open, a second call would give the same descriptor a second owner.
func Listen(address string, mode Mode) (*os.File, error) {
	var fd int32
	errno := abiListen(address, &fd)
	if errno == 0 {
		if err := syscall.SetNonblock(int(fd), mode == NonBlocking); err != nil {
			return nil, &os.PathError{Op: "listen", Path: address, Err: err}
		}
	}
	return file("listen", address, fd, errno)
}

// OpenStream opens one of the app's streams for reading.
func OpenStream(name string, mode Mode) (*os.File, error) {
	var fd int32
	errno := abiStreamOpen(name, mode, &fd)
	return file("open", name, fd, errno)
}

func file(operation, name string, fd int32, errno syscall.Errno) (*os.File, error) {
	if errno != 0 {
		return nil, &os.PathError{Op: operation, Path: name, Err: errno}
	}
	return os.NewFile(uintptr(fd), name), nil
}
