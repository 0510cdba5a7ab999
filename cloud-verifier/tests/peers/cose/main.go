// Checks a COSE_Sign1 on standard input with Veraison's go-cose, and prints its payload in hex.
// usage: check-cose POINT_IN_HEX
package main

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	_ "crypto/sha256" // go-cose finds the hash by its registration
	"encoding/hex"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/veraison/go-cose"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func main() {
	point, err := hex.DecodeString(os.Args[1])
	check(err)
	x, y := elliptic.Unmarshal(elliptic.P256(), point)
	key := &ecdsa.PublicKey{Curve: elliptic.P256(), X: x, Y: y}
	verifier, err := cose.NewVerifier(cose.AlgorithmES256, key)
	check(err)

	document, err := io.ReadAll(os.Stdin)
	check(err)
	var message cose.Sign1Message
	check(message.UnmarshalCBOR(document))
	check(message.Verify(nil, verifier))
	fmt.Printf("%x\n", message.Payload)
}
