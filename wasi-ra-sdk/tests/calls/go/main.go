// Makes every call of the library. test_libraries.py expects the same output in each language.
package main

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"syscall"

	"watz"
)

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func printRefusal(_ any, err error) {
	fmt.Println("refused", err.(watz.Code).Name())
}

func checksum(bytes []byte) (sum uint32) {
	for _, b := range bytes {
		sum = sum*31 + uint32(b)
	}
	return sum
}

func secrets() {
	// More than can be open at once.
	for range 5 {
		_, _, err := watz.Secret("empty")
		check(err)
	}
	whole, version, err := watz.Secret("model")
	check(err)
	fmt.Println("whole", len(whole), version, checksum(whole))

	reader := must(watz.OpenSecret("model"))
	fmt.Println("pieces", reader.Size(), reader.Version(), checksum(must(io.ReadAll(reader))))
	check(reader.Close())
	fmt.Println("version", must(watz.SecretVersion("model")))
	if _, _, err := watz.Secret("withheld"); errors.Is(err, watz.ErrSecretNotGranted) {
		printRefusal(nil, err)
	}
	printRefusal(watz.OpenSecret("unlisted"))
}

func attestation() {
	printRefusal(watz.OpenChannel("", &watz.VerifierKey{X: [32]byte{1}, Y: [32]byte{1}}))
	var secret, bytes []byte
	for range 5 {
		channel := must(watz.OpenChannel("", nil))
		own := must(watz.NewQuote(channel.Anchor()))
		secret = must(channel.Exchange(own))
		forPeer := must(watz.NewQuote([]byte("a peer's nonce")))
		bytes = must(forPeer.Bytes())
		check(errors.Join(channel.Close(), own.Close(), forPeer.Close()))
	}
	fmt.Printf("channel %s\nquote %x\n", secret, bytes)
	printRefusal(watz.NewQuote([]byte("short")))
}

func descriptors(address string) {
	listener := must(net.FileListener(must(watz.Listen(address, watz.NonBlocking))))
	// It runs only if waiting in Accept lets other goroutines go on.
	go func() {
		file := must(watz.Connect(address, watz.NonBlocking))
		client := must(net.FileConn(file))
		check(file.Close())
		must(client.Write([]byte("ping")))
		check(client.Close())
	}()
	fmt.Printf("socket %s\n", must(io.ReadAll(must(listener.Accept()))))
	fmt.Printf("stream %s\n", must(io.ReadAll(must(watz.OpenStream("sensor", watz.Blocking)))))

	var errno syscall.Errno
	if _, err := watz.OpenStream("unlisted", watz.Blocking); errors.As(err, &errno) {
		fmt.Println("errno", int(errno))
	}
}

func main() {
	secrets()
	attestation()
	descriptors(os.Args[1])
	check(watz.Health(true))
	check(watz.Publish(make([]byte, 16384)))
	printRefusal(nil, watz.Publish(make([]byte, 16385)))
	fmt.Println("time", must(watz.VerifiedTime()).Unix())
}
