// Package evidence writes and reads in-toto statements in DSSE envelopes, signed
// with SSH keys. docs/security/evidence.md gives the format.
package evidence

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/landrail/landrail/internal/base/checksum"
	"github.com/landrail/landrail/internal/store/sign"
)

// Namespace keeps a signature of evidence from serving as any other.
const Namespace = "landrail-evidence"

const (
	payloadType   = "application/vnd.in-toto+json"
	statementType = "https://in-toto.io/Statement/v1"
	ourTypes      = "urn:landrail:evidence:"
	taskType      = ourTypes + "task:v1"
	runType       = ourTypes + "run:v1"
)

// An Envelope is DSSE's.
type Envelope struct {
	Payload     []byte      `json:"payload"`
	PayloadType string      `json:"payloadType"`
	Signatures  []Signature `json:"signatures"`
}

// A Signature holds an armored SSH signature, which ssh-keygen takes as it is.
type Signature struct {
	KeyID string `json:"keyid"` // a hint, which is not signed
	Sig   []byte `json:"sig"`
}

type statement[P any] struct {
	Type          string    `json:"_type"`
	Subject       []subject `json:"subject"`
	PredicateType string    `json:"predicateType"`
	Predicate     P         `json:"predicate"`
}

type subject struct {
	Name   string    `json:"name"`
	Digest digestSet `json:"digest"`
}

type digestSet struct {
	SHA256    string `json:"sha256,omitempty"`
	GitCommit string `json:"gitCommit,omitempty"`
	GitTree   string `json:"gitTree,omitempty"`
}

func seal[P any](signer *sign.Signer, kind string, subjects []subject, predicate P) (Envelope, error) {
	payload, err := json.Marshal(
		statement[P]{Type: statementType, Subject: subjects, PredicateType: kind, Predicate: predicate},
	)
	if err == nil {
		payload, err = canonical(payload)
	}
	if err != nil {
		return Envelope{}, err
	}
	envelope := Envelope{Payload: payload, PayloadType: payloadType}
	armored, err := signer.Sign(Namespace, envelope.signed())
	if err != nil {
		return Envelope{}, err
	}
	envelope.Signatures = []Signature{{KeyID: signer.Fingerprint(), Sig: []byte(armored)}}
	return envelope, nil
}

// signed is DSSE's pre-authentication encoding.
func (e Envelope) signed() []byte {
	return fmt.Appendf(nil, "DSSEv1 %d %s %d %s", len(e.PayloadType), e.PayloadType, len(e.Payload), e.Payload)
}

// Digest names the statement.
func (e Envelope) Digest() string { return checksum.Of(e.Payload) }

// Line is the envelope as it is stored: one line, so that notes can be merged by joining them.
func (e Envelope) Line() []byte {
	line, _ := json.Marshal(e) // strings and bytes always encode
	return append(line, '\n')
}

func hexOf(digest string) string { return strings.TrimPrefix(digest, "sha256:") }

// canonical sorts keys and drops white space. A repeated key does not survive it.
func canonical(data []byte) ([]byte, error) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	var value any
	if err := decoder.Decode(&value); err != nil {
		return nil, err
	}
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSuffix(out.Bytes(), []byte("\n")), err
}
