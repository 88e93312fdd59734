package evidence

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"iter"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/store/sign"
)

// MaxSize is the most bytes of evidence that are read from one file or note.
const MaxSize = 16 << 20

// Verified is a statement whose signature is good. It is of a Run or of a Task.
type Verified struct {
	Digest string `json:"digest"`
	Signer Signer `json:"signer"`
	Run    *Run   `json:"run,omitempty"`
	Task   *Task  `json:"task,omitempty"`
}

// Signer is who signed, and whether that counts.
type Signer struct {
	Trusted bool `json:"trusted"`
	sign.Signed
}

// A Claim is what evidence must be about. A field that is "" asks nothing.
type Claim struct {
	Commit, Tree, Run, Execution string
}

// Verify finds the statement that bears out claim among the envelopes in data,
// preferring a trusted signer's. Whoever can push can add to a note, so a bad
// envelope does not spoil a good one.
func Verify(data []byte, claim Claim, trust sign.Trust) (best *Verified, err error) {
	if len(data) > MaxSize {
		return nil, invalid("it is larger than %d MiB", MaxSize>>20)
	}
	var failure error
	for document := range documents(bytes.TrimPrefix(data, []byte("\ufeff"))) {
		found, err := open(document, trust)
		if err == nil {
			err = found.bearsOut(claim)
		}
		switch {
		case err != nil:
			failure = cmp.Or(failure, err)
		case found.Signer.Trusted:
			return found, nil
		case best == nil:
			best = found
		}
	}
	if best != nil {
		return best, nil
	}
	return nil, cmp.Or(failure, invalid("it is empty"))
}

// documents are the lines of a note, or the whole of a file that was indented.
func documents(data []byte) iter.Seq[[]byte] {
	if json.Valid(data) {
		return slices.Values([][]byte{data})
	}
	return func(yield func([]byte) bool) {
		for line := range bytes.Lines(data) {
			if len(bytes.TrimSpace(line)) > 0 && !yield(line) {
				return
			}
		}
	}
}

func open(document []byte, trust sign.Trust) (*Verified, error) {
	var envelope Envelope
	if json.Unmarshal(document, &envelope) != nil || envelope.PayloadType != payloadType {
		return nil, invalid("it is not a DSSE envelope of an in-toto statement")
	}
	signer, err := envelope.signer(trust)
	if err != nil {
		return nil, err
	}
	if same, err := canonical(envelope.Payload); err != nil || !bytes.Equal(same, envelope.Payload) {
		return nil, invalid("its statement is not canonical JSON")
	}
	var said statement[json.RawMessage]
	if json.Unmarshal(envelope.Payload, &said) != nil || said.Type != statementType {
		return nil, invalid("it holds no in-toto statement of version 1")
	}
	found := &Verified{Digest: envelope.Digest(), Signer: signer}
	var subjects func() []subject
	switch {
	case said.PredicateType == runType:
		found.Run = new(Run)
		err = json.Unmarshal(said.Predicate, found.Run)
		subjects = func() []subject { return found.Run.subjects() }
	case said.PredicateType == taskType:
		found.Task = new(Task)
		err = json.Unmarshal(said.Predicate, found.Task)
		subjects = func() []subject { return found.Task.subjects() }
	case strings.HasPrefix(said.PredicateType, ourTypes):
		return nil, fault.TooNew("the evidence has the format %.80q", said.PredicateType)
	default:
		return nil, invalid("its statement is not landrail's, but %.80q", said.PredicateType)
	}
	if err != nil || !slices.Equal(subjects(), said.Subject) {
		return nil, invalid("its predicate does not describe its subject")
	}
	return found, nil
}

// signer returns the first trusted one, or else any whose signature is good.
func (e Envelope) signer(trust sign.Trust) (signer Signer, err error) {
	const maxSignatures = 16 // each one hashes the whole payload
	failure := errors.New("it is not signed")
	for _, signature := range e.Signatures[:min(len(e.Signatures), maxSignatures)] {
		switch signed, err := trust.Identify(Namespace, e.signed(), string(signature.Sig)); {
		case err == nil:
			return Signer{Trusted: true, Signed: signed}, nil
		case errors.Is(err, sign.ErrUntrusted):
			signer.Signed = signed
		default:
			failure = err
		}
	}
	if signer.Fingerprint == "" {
		return signer, invalid("%v", failure)
	}
	return signer, nil
}

func (v *Verified) bearsOut(claim Claim) error {
	var is Claim
	if v.Run != nil {
		is = Claim{Commit: v.Run.Commit, Tree: v.Run.Trees.Landed, Run: v.Run.Run}
	} else {
		is = Claim{Execution: v.Task.Execution}
	}
	for _, c := range []struct{ what, want, got string }{
		{"commit", claim.Commit, is.Commit}, {"tree", claim.Tree, is.Tree}, {"run", claim.Run, is.Run},
		{"execution", claim.Execution, is.Execution},
	} {
		if c.want != "" && c.want != c.got {
			return invalid("it was signed for %s, and not for %s %s", describe(c.what, c.got), c.what, c.want)
		}
	}
	return nil
}

func describe(what, id string) string {
	if id == "" {
		return "no " + what
	}
	return what + " " + id
}

func invalid(format string, args ...any) error {
	return fault.New(fault.EvidenceInvalid, "the evidence does not hold: "+format, args...).
		Then("ask whoever made the change for its original commit or evidence")
}
