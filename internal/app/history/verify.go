package history

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
	"syscall"

	"al.essio.dev/pkg/shellescape"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/repo/land"
	"github.com/landrail/landrail/internal/repo/workspace"
	"github.com/landrail/landrail/internal/run"
	"github.com/landrail/landrail/internal/store/evidence"
	"github.com/landrail/landrail/internal/store/journal"
)

// A VerifyRequest says which evidence to check. Beside a Target, Run and
// Execution are what it must be about; alone, they name stored evidence.
type VerifyRequest struct {
	Target         string // a revision or else a file; HEAD if nothing is named
	Run, Execution string
	AllowedSigners string
}

// A Verification is evidence that is whole and about what was asked.
type Verification struct {
	*evidence.Verified
	// File is where it was read, if not from a commit's note.
	File string `json:"file,omitempty"`
	// OneTree says that a run tested, reviewed, accepted and landed the same tree, and Differences why not.
	OneTree     *bool    `json:"one_tree,omitempty"`
	Differences []string `json:"differences,omitempty"`
	// Fault is set when the signer is not trusted.
	Fault *fault.Error `json:"-"`
}

// Verify checks evidence. It uses no network.
func (svc *Service) Verify(ctx context.Context, request VerifyRequest) (*Verification, error) {
	trust, err := svc.AllowedSigners(request.AllowedSigners)
	if err != nil {
		return nil, err
	}
	found, err := svc.findEvidence(ctx, request)
	if err != nil {
		return nil, err
	}
	verified, err := evidence.Verify(found.data, found.claim, trust)
	if err != nil {
		return nil, err
	}
	result := &Verification{Verified: verified, File: found.file}
	if verified.Run != nil {
		result.Differences = verified.Run.Differences()
		result.OneTree = new(len(result.Differences) == 0)
	}
	if signer := verified.Signer; !signer.Trusted {
		result.Fault = fault.New(fault.SignerUntrusted,
			"the signature is good, but anyone could have made it: the key %s is not among the allowed signers",
			signer.Fingerprint).
			Then(
				"once its owner confirms that fingerprint: echo %s >>signers, and add --allowed-signers signers",
				shellescape.Quote("NAME "+signer.PublicKey),
			)
	}
	return result, nil
}

type foundEvidence struct {
	data  []byte
	file  string
	claim evidence.Claim
}

func (svc *Service) findEvidence(ctx context.Context, request VerifyRequest) (found foundEvidence, err error) {
	found.claim = evidence.Claim{Run: request.Run, Execution: request.Execution}
	var absent *fault.Error
	switch id := cmp.Or(request.Execution, request.Run); {
	case journal.WorkflowIndex.Has(id):
		return found, fault.New(fault.Usage, "%s is a workflow, and each execution in it has its own evidence", id).
			Then("landrail task status %s lists them; then landrail verify --execution ID", id)
	case request.Target == "" && request.Execution != "":
		found.file, err = svc.ExecutionEvidence(request.Execution)
		if err != nil {
			return found, err
		}
		absent = fault.New(fault.EvidenceMissing, "there is no evidence of an execution %q", request.Execution).
			Then("landrail audit")
	case request.Target == "" && request.Run != "":
		state, err := svc.Load(ctx, request.Run)
		if err != nil {
			return found, err
		}
		if state.Status != run.StatusLanded {
			return found, fault.New(fault.EvidenceMissing, "run %s has not landed, so it has no evidence", state.Run).
				ThenDo(fault.VerbStatus.On(state.Run))
		}
		found.file, found.claim = svc.RunEvidence(state.Run), ClaimOf(state)
		absent = fault.New(fault.EvidenceMissing, "the evidence of run %s is gone from %s", state.Run, found.file).
			Then("landrail verify COMMIT")
	default:
		// A commit comes first, so that no file in a repository can stand in for one.
		target := cmp.Or(request.Target, "HEAD")
		noted, err := svc.noted(ctx, target)
		if err != nil || noted.Commit != "" {
			found.data = []byte(noted.Notes)
			found.claim.Commit = noted.Commit
			found.claim.Tree = noted.Tree
			return found, err
		}
		found.file = svc.Abs(target)
		next := "landrail verify --help"
		if number := strings.TrimPrefix(target, "#"); journal.RunIndex.Has(number) {
			next = "landrail verify --run " + number
		}
		absent = fault.New(fault.InvalidInput, "%q is neither a commit here nor a file", target).Then("%s", next)
	}
	found.data, err = readEvidence(found.file)
	if errors.Is(err, fs.ErrNotExist) {
		return found, absent
	} else if err != nil {
		return found, fault.New(fault.InvalidInput, "cannot read the evidence: %w", err).Then("landrail verify --help")
	}
	return found, nil
}

// noted is zero if revision is no commit of the working folder's repository.
func (svc *Service) noted(ctx context.Context, revision string) (land.Noted, error) {
	root, err := workspace.Find(svc.Dir())
	if err != nil {
		root = svc.Dir() // it may be a bare repository
	}
	noted, err := land.Open(svc.Host(root), root, "").Notes(ctx, revision)
	if err == nil && noted.Commit != "" && noted.Notes == "" {
		err = fault.New(fault.EvidenceMissing,
			"commit %s has no evidence here; git does not fetch notes unless it is asked", run.Short(noted.Commit)).
			Then("git fetch origin +%s:%s", land.NotesRef, land.RemoteNotesRef)
	}
	return noted, err
}

// readEvidence does not wait for a named pipe that nobody writes.
func readEvidence(path string) ([]byte, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, evidence.MaxSize+1))
}

// ClaimOf is what the evidence of a run's landing must be about.
func ClaimOf(state run.State) evidence.Claim {
	return evidence.Claim{Run: state.Run, Commit: state.Landing.Commit, Tree: state.Landing.Tree}
}
