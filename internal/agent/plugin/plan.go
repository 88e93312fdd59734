package plugin

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/proc"
)

// A Request names a host. Force gives up an entry or a skill that landrail did not write as it stands.
type Request struct {
	Host  string
	Force bool
}

// A Plan is what installing or uninstalling would change. Making one writes nothing.
type Plan struct {
	Host    string   `json:"host"`
	Changes []Change `json:"changes"`
	Note    string   `json:"note,omitempty"`

	folders []string // to remove if empty
}

// A Change is what happens to one file.
type Change struct {
	Path   string `json:"path"`
	Action string `json:"action"` // create, edit or delete
	// Text is what landrail puts there, and never any of the user's settings.
	Text string `json:"text,omitempty"`

	file file
	data []byte // nil deletes
}

type planner struct {
	host
	Plan
	command     string
	force       bool
	receipt     receipt
	receiptFile file
}

func newPlanner(env proc.Env, verb string, request Request) (*planner, error) {
	h, err := locate(request.Host, env)
	if err != nil {
		return nil, err
	}
	p := &planner{
		host:    h,
		Plan:    Plan{Host: h.name, Changes: []Change{}},
		command: "landrail plugin " + verb + " " + h.name,
		force:   request.Force,
	}
	p.receiptFile, p.receipt, err = h.readReceipt()
	if err != nil {
		return nil, err
	}
	if filepath.Dir(p.receipt.Settings) == filepath.Dir(p.settings) { // opencode's other file may have appeared since
		p.settings = p.receipt.Settings
	}
	return p, nil
}

// Install plans to register server with a host.
func Install(env proc.Env, request Request, server Server) (*Plan, error) {
	p, err := newPlanner(env, "install", request)
	if err != nil {
		return nil, err
	}
	if err := p.admit(server); err != nil {
		return nil, err
	}
	if p.document != nil {
		if err := p.register(p.entry(server)); err != nil {
			return nil, err
		}
	}
	p.Note = p.caveat
	files := p.skill(server)
	for _, path := range slices.Sorted(maps.Keys(files)) {
		if err := p.skillFile(path, []byte(files[path])); err != nil {
			return nil, err
		}
	}
	for _, change := range p.Changes {
		p.receipt.Created = append(p.receipt.Created, missing(change.Path)...)
	}
	slices.Sort(p.receipt.Created)
	p.receipt.Created = slices.Compact(p.receipt.Created)
	data, err := json.MarshalIndent(p.receipt, "", "  ")
	if err != nil {
		return nil, err
	}
	return &p.Plan, p.change(p.receiptFile, append(data, '\n'), nil)
}

// Uninstall plans to take out what Install put in.
func Uninstall(env proc.Env, request Request) (*Plan, error) {
	p, err := newPlanner(env, "uninstall", request)
	if err != nil {
		return nil, err
	}
	if p.document != nil {
		if err := p.unregister(); err != nil {
			return nil, err
		}
	}
	for _, path := range slices.Sorted(maps.Keys(p.skill(Server{}))) {
		if err := p.skillFile(path, nil); err != nil {
			return nil, err
		}
	}
	p.folders = p.receipt.Created
	return &p.Plan, p.change(p.receiptFile, nil, nil)
}

func (p *planner) register(entry any) error {
	f, current, err := p.readSettings()
	if err != nil {
		return err
	}
	wanted, err := alone(p.document, entry)
	if err != nil {
		return err
	}
	written := p.receipt.Entry
	p.receipt.Settings, p.receipt.Entry = f.path, digest(wanted.entry)
	p.receipt.CreatedSection = p.receipt.CreatedSection || !current.hasSection
	if digest(current.entry) == p.receipt.Entry {
		return nil
	}
	if current.entry != nil && digest(current.entry) != written && !p.force {
		return p.notOurs("the server \"landrail\" in " + f.path)
	}
	data, err := current.with(entry, false)
	if err != nil {
		return p.unusable(f, err)
	}
	return p.change(f, data, wanted.text)
}

func (p *planner) unregister() error {
	f, current, err := p.readSettings()
	if err != nil || current.entry == nil {
		return err
	}
	if digest(current.entry) != p.receipt.Entry && !p.force {
		return p.notOurs("the server \"landrail\" in " + f.path)
	}
	data, err := current.with(nil, p.receipt.CreatedSection)
	if err != nil {
		return p.unusable(f, err)
	}
	if empty := cmp.Or(
		string(bytes.TrimSpace(data)),
		"{}",
	) == "{}"; empty &&
		slices.Contains(p.receipt.Created, f.path) {
		return p.change(f, nil, nil)
	}
	return p.change(f, append([]byte{}, data...), nil)
}

func (p *planner) readSettings() (file, settings, error) {
	f, err := readFile(p.settings)
	if err != nil {
		return f, settings{}, err
	}
	current, err := parseSettings(p.document, f.data)
	if err != nil {
		return f, current, p.unusable(f, err)
	}
	return f, current, nil
}

// skillFile plans for a file of the skill to hold data, or for nil to be gone.
func (p *planner) skillFile(path string, data []byte) error {
	f, err := readFile(filepath.Join(p.skillDir(), path))
	if err != nil {
		return err
	}
	if f.exists && !bytes.Equal(f.data, data) && digest(f.data) != p.receipt.Files[path] && !p.force {
		return p.notOurs(f.path)
	}
	p.receipt.Files[path] = digest(data)
	return p.change(f, data, data)
}

func (p *planner) change(f file, data, shown []byte) error {
	action := "edit"
	switch {
	case f.exists == (data != nil) && bytes.Equal(f.data, data):
		return nil
	case data == nil:
		action = "delete"
	case !f.exists:
		action = "create"
	}
	p.Changes = append(p.Changes, Change{Path: f.path, Action: action, Text: string(shown), file: f, data: data})
	return f.writable()
}

func (p *planner) notOurs(what string) error {
	return fault.New(fault.WrongState, "%s is not as landrail wrote it, and would be lost; nothing was changed", what).
		Then("%s --force", p.command)
}

func (p *planner) unusable(f file, why error) error {
	return fault.New(fault.InvalidConfig, "cannot edit %s: %w; nothing was changed", f.path, why).
		Then("correct that file, then: %s", p.command)
}

// Apply makes the changes. After a failure the same command can be run again.
func (p *Plan) Apply() error {
	for _, change := range p.Changes {
		if err := change.file.replace(change.data); err != nil {
			return fault.New(fault.SaveFailed, "cannot %s %s: %w", change.Action, change.Path, err).
				Then("run the same command again")
		}
	}
	for _, folder := range slices.Backward(p.folders) {
		_ = syscall.Rmdir(folder) // what is in use, or is a file, stays
	}
	return nil
}
