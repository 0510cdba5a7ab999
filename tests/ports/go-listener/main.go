// Echoes one connection to the listener that the manifest opens first.
package main

import (
	"io"
	"net"
	"os"
	"syscall"
)

const firstListener = 4

func main() {
	check(syscall.SetNonblock(firstListener, true))
	listener, err := net.FileListener(os.NewFile(firstListener, "listener"))
	check(err)
	os.Stdout.WriteString("listening\n")
	connection, err := listener.Accept()
	check(err)
	_, err = io.Copy(connection, connection)
	check(err)
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
