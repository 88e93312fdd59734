package evidence

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/landrail/landrail/internal/base/checksum"
	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/config"
	"github.com/landrail/landrail/internal/store/sign"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newSigner(t testing.TB) (*sign.Signer, sign.Trust) {
	signer := must(sign.Open(t.Context(), nil, t.TempDir(), config.Signing{}))
	return signer, must(sign.ParseTrust("ada " + signer.PublicKey()))
}

var execution = Task{Execution: "x1", ManifestDigest: checksum.Of(nil), Command: json.RawMessage(`{"z": 1, "a": "<é>"}`)}

func TestEvidenceHoldsOnlyForWhatWasSigned(t *testing.T) {
	signer, trust := newSigner(t)
	task := must(SealTask(signer, execution))
	run := must(SealRun(signer, Run{Run: "1", Commit: "c1", Trees: Trees{Landed: "t1"}}))
	if !bytes.Contains(task.Payload, []byte(`"command":{"a":"<é>","z":1}`)) {
		t.Errorf("not canonical: %s", task.Payload)
	}
	edited := func(from, to, namespace string) []byte {
		e := task
		e.Payload = bytes.Replace(e.Payload, []byte(from), []byte(to), 1)
		if namespace != "" {
			e.Signatures = []Signature{{Sig: []byte(must(signer.Sign(namespace, e.signed())))}}
		}
		return e.Line()
	}
	for name, c := range map[string]struct {
		data  []byte
		claim Claim
		want  fault.Code
	}{
		"a task":              {task.Line(), Claim{Execution: "x1"}, ""},
		"a run":               {run.Line(), Claim{Commit: "c1", Tree: "t1", Run: "1"}, ""},
		"saved by an editor":  {slices.Concat([]byte("\ufeff"), bytes.ReplaceAll(must(json.MarshalIndent(task, "", " ")), []byte("\n"), []byte("\r\n"))), Claim{}, ""},
		"among other lines":   {slices.Concat([]byte("{junk\n\n"), task.Line(), run.Line()), Claim{Commit: "c1"}, ""},
		"another execution":   {task.Line(), Claim{Execution: "x2"}, fault.EvidenceInvalid},
		"another commit":      {run.Line(), Claim{Commit: "c2", Tree: "t1"}, fault.EvidenceInvalid},
		"another tree":        {run.Line(), Claim{Commit: "c1", Tree: "t2"}, fault.EvidenceInvalid},
		"another run":         {run.Line(), Claim{Run: "2"}, fault.EvidenceInvalid},
		"a task on a commit":  {task.Line(), Claim{Commit: "c1"}, fault.EvidenceInvalid},
		"edited":              {edited(`"succeeded":false`, `"succeeded":true`, ""), Claim{}, fault.EvidenceInvalid},
		"another purpose":     {edited("", "", "git"), Claim{}, fault.EvidenceInvalid},
		"a repeated key":      {edited(`"task":""`, `"task":"a","task":""`, Namespace), Claim{}, fault.EvidenceInvalid},
		"a subject of others": {edited("execution/x1", "execution/x2", Namespace), Claim{}, fault.EvidenceInvalid},
		"a later version":     {edited("task:v1", "task:v2", Namespace), Claim{}, fault.FormatTooNew},
		"unsigned":            {Envelope{Payload: task.Payload, PayloadType: payloadType}.Line(), Claim{}, fault.EvidenceInvalid},
		"empty":               {nil, Claim{}, fault.EvidenceInvalid},
	} {
		found, err := Verify(c.data, c.claim, trust)
		if c.want == "" && (err != nil || !found.Signer.Trusted) || c.want != "" && !fault.Is(err, c.want) {
			t.Errorf("%s: got %+v, %v", name, found, err)
		}
	}
}

func TestAStrangersStatementIsNotTrustedAndHidesNone(t *testing.T) {
	signer, trust := newSigner(t)
	stranger, _ := newSigner(t)
	forged := must(SealTask(stranger, execution))
	forged.Signatures[0].KeyID = signer.Fingerprint()
	if got := must(Verify(forged.Line(), Claim{}, trust)).Signer; got.Trusted || got.Fingerprint != stranger.Fingerprint() {
		t.Errorf("got %+v", got)
	}
	if got := must(Verify(append(forged.Line(), must(SealTask(signer, execution)).Line()...), Claim{}, trust)).Signer; got.Principal != "ada" {
		t.Errorf("got %+v", got)
	}
}

func TestTreesAreOneOnlyIfEachWasJudged(t *testing.T) {
	for trees, want := range map[Trees]string{
		{"a", "a", "a", "a"}: "",
		{"", "a", "a", "a"}:  "no tree was tested: no check ran",
		{"a", "b", "a", "a"}: "the reviewed tree is not the one that landed",
	} {
		if got := strings.Join(Run{Trees: trees}.Differences(), ";"); got != want {
			t.Errorf("%v: got %q", trees, got)
		}
	}
}

func TestPortableDropsWhateverMayHoldAPath(t *testing.T) {
	for _, text := range []string{"go vet ./... && go test -race ./...", "pytest tests/größe", "npm run test:unit", "acme/model-1.5"} {
		if Portable(text) != text {
			t.Errorf("%q was dropped", text)
		}
	}
	for _, text := range []string{"/opt/check", "cc -I/usr/include", "X=/home/ada make", "sh ~/t.sh", "sh ../../ada/t.sh", "cat</etc/x", `sh "/a b"`, "get file:///a", "a;/b", `C:\x`} {
		if Portable(text) != "" {
			t.Errorf("%q was kept", text)
		}
	}
}

func FuzzVerify(f *testing.F) {
	signer, trust := newSigner(f)
	sealed := must(SealTask(signer, execution))
	f.Add(sealed.Line())
	f.Fuzz(func(t *testing.T, data []byte) {
		if found, err := Verify(data, Claim{}, trust); err == nil && found.Signer.Trusted && found.Digest != sealed.Digest() {
			t.Fatalf("trusted: %s", data)
		}
	})
}
