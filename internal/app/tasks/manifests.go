package tasks

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/task/execute"
	"github.com/landrail/landrail/internal/task/identity"
	"github.com/landrail/landrail/internal/task/manifest"
)

// LoadManifest reads a valid manifest: - for stdin, a path, a name in the registry, or inline JSON.
func (svc *Service) LoadManifest(source string, stdin io.Reader) (*manifest.Manifest, error) {
	m, _, err := svc.ValidateManifest(source, stdin)
	return m, err
}

// ValidateManifest is LoadManifest with the report, which has errors if the manifest was read and refused.
func (svc *Service) ValidateManifest(source string, stdin io.Reader) (*manifest.Manifest, manifest.Report, error) {
	data, err := svc.readManifest(source, stdin)
	if err != nil {
		return nil, manifest.Report{Errors: []manifest.Problem{}, Warnings: []manifest.Problem{}}, err
	}
	name, again := "the manifest", "MANIFEST"
	if source != "-" && !inlineJSON(source) {
		name, again = source, shellescape.Quote(source)
	}
	m, report := manifest.Load(data, identity.Check)
	if !report.OK {
		return nil, report, execute.InvalidManifest(name, report).Then("fix it, then: landrail task validate %s", again)
	}
	return m, report, nil
}

func inlineJSON(source string) bool { return strings.HasPrefix(strings.TrimSpace(source), "{") }

func (svc *Service) readManifest(source string, stdin io.Reader) ([]byte, error) {
	const next = "landrail task registry list, or landrail task init"
	from := stdin
	if source != "-" {
		file, err := os.Open(svc.Abs(source))
		if entry, nameErr := svc.registryEntry(source); nameErr == nil && !isFile(file) {
			if registered, entryErr := os.Open(entry); entryErr == nil {
				file.Close() // a folder, or nil
				file, err = registered, nil
			}
		}
		switch {
		case err != nil && inlineJSON(source):
			return []byte(source), nil
		case errors.Is(err, fs.ErrNotExist):
			return nil, fault.New(fault.InvalidInput, "%.200q is neither a file nor a name in the registry", source).
				Then(next)
		case err != nil:
			return nil, fault.New(fault.InvalidInput, "cannot read the manifest: %w", err).Then(next)
		}
		defer file.Close()
		from = file
	}
	data, err := io.ReadAll(io.LimitReader(from, manifest.MaxSize+1))
	if err != nil {
		return nil, fault.New(fault.InvalidInput, "cannot read the manifest: %w", err).Then(next)
	}
	return data, nil
}

// isFile is false for nil and for a folder, which must not hide a registered manifest of its name.
func isFile(file *os.File) bool {
	info, err := file.Stat()
	return err == nil && !info.IsDir()
}

// ConvertManifest gives a manifest in version 0.2, with the warnings of the old one.
func (svc *Service) ConvertManifest(source string, stdin io.Reader) (*manifest.Manifest, error) {
	old, err := svc.LoadManifest(source, stdin)
	if err != nil {
		return nil, err
	}
	data, err := old.Convert()
	if err != nil {
		return nil, err
	}
	return derived(data, old)
}

// MergeManifests joins manifests, and keeps their warnings.
func (svc *Service) MergeManifests(sources []string, stdin io.Reader) (*manifest.Manifest, error) {
	parts := make([]*manifest.Manifest, len(sources))
	for i, source := range sources {
		var err error
		parts[i], err = svc.LoadManifest(source, stdin)
		if err != nil {
			return nil, err
		}
	}
	data, err := manifest.Merge(parts...)
	if err != nil {
		return nil, fault.New(fault.InvalidInput, "%w", err).Then("landrail task merge --help")
	}
	return derived(data, parts...)
}

// derived validates a manifest made from others. Their warnings name the unknown keys that it lacks.
func derived(data []byte, from ...*manifest.Manifest) (*manifest.Manifest, error) {
	m, report := manifest.Load(data, identity.Check)
	if !report.OK {
		return nil, execute.InvalidManifest("the result", report).Then("fix the input, and run the command again")
	}
	m.Warnings = []manifest.Problem{}
	for _, source := range from {
		m.Warnings = append(m.Warnings, source.Warnings...)
	}
	return m, nil
}
