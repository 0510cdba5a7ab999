module check-cose

go 1.19

require github.com/veraison/go-cose v1.1.0

require (
	github.com/fxamacker/cbor/v2 v2.4.0 // indirect
	github.com/x448/float16 v0.8.4 // indirect
)
