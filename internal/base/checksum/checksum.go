// Package checksum writes SHA-256 digests in the form that landrail stores and signs: sha256:HEX.
package checksum

import (
	"crypto/sha256"
	"encoding/hex"
)

// Of returns the digest of data.
func Of(data []byte) string {
	sum := sha256.Sum256(data)
	return Format(sum[:])
}

// Format writes a SHA-256 sum that is already computed.
func Format(sum []byte) string { return "sha256:" + hex.EncodeToString(sum) }
