package main

import (
	"os"
	"strconv"

	"watz"
)

// It does without fmt, which makes a module larger and so slower to push.
func main() {
	secret, _, err := watz.Secret("default")
	if err != nil {
		os.Stderr.WriteString("No secret. " + err.Error() + "\n")
		os.Exit(1)
	}
	// Root on the board can read this output, so never print the secret.
	os.Stdout.WriteString("Received a secret of " + strconv.Itoa(len(secret)) + " bytes.\n")
}
