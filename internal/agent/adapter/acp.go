package adapter

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/config"
)

// The marks that a profile's arguments and variables may hold.
const (
	baseURLMark = "{base_url}"
	keyMark     = "{key}"
	modelMark   = "{model}"
)

// acp runs any agent that speaks the Agent Client Protocol. Unlike the other
// adapters it leaves the agent's approvals on, and answers them.
type acp struct {
	// known is the program's own adapter, which then sets it up, or else nil.
	known acpProgram
	api   string // "" for an agent with its own credentials
}

// An acpProgram is the adapter of a CLI that can also serve ACP.
type acpProgram interface {
	Adapter
	// prepareACP describes a start of the CLI in that mode. Its Args leave out the profile's command
	// and arguments.
	prepareACP(Request) (Launch, error)
}

// Capabilities reports no usage, because agents disagree on whether their token counts
// cover the turn or its last request. Only the broker's count is used.
func (a acp) Capabilities() Capabilities {
	capabilities := Capabilities{Usage: NoUsage, Bridge: Unsupported, Images: Unsupported}
	if a.known != nil {
		capabilities.toolbox = a.known.Capabilities().toolbox
	}
	return capabilities
}

// vendorConfig is what the agents that we know of would obey in a repository.
// Any of them may be behind a program that we do not know.
var vendorConfig = []string{
	".claude",
	".mcp.json",
	".codex",
	".agents",
	".gemini",
	".opencode",
	"opencode.json",
	"opencode.jsonc",
	".pi",
}

func (a acp) Configure(p config.Agent) (Adapter, error) {
	if len(p.Command) == 0 {
		return a, errors.New("`command` must name a program, such as [gemini, --acp]")
	}
	program := filepath.Base(p.Command[0])
	if _, known := Named(program).(acpProgram); known && p.ACP == nil {
		p.Adapter = program
		configured, err := For(p)
		a.known, _ = configured.(acpProgram)
		return a, err
	}
	if p.ACP != nil {
		a.api = p.ACP.API
	}
	switch {
	case a.api == "" && (p.Auth+p.KeyEnv+p.BaseURL != "" || mentions(p, keyMark) || mentions(p, baseURLMark)):
		return a, errors.New(
			"to keep the key on the host, say which API it is for: set `acp: {api: anthropic}`, or google or openai",
		)
	case p.Prompt != "":
		return a, errors.New("the acp adapter sends the prompt its own way; remove `prompt`")
	case p.Tools != nil:
		return a, errors.New("ACP cannot limit an agent's tools; remove `tools`")
	}
	return a, nil
}

// mentions reports whether a profile passes mark's value to its program.
func mentions(p config.Agent, mark string) bool {
	values := slices.Concat(p.Command, p.Args)
	if p.ACP != nil {
		values = slices.AppendSeq(values, maps.Values(p.ACP.Set))
	}
	return slices.ContainsFunc(values, func(value string) bool { return strings.Contains(value, mark) })
}

func (a acp) Vendor() *Vendor {
	switch {
	case a.known != nil:
		return a.known.Vendor()
	case a.api != "":
		return route{provider: a.api, maker: a.api}.Vendor()
	}
	return nil
}

func (a acp) Prepare(r Request) (Launch, error) {
	r.Bridge = "" // which a known program's own adapter would register
	launch, err := a.setUp(r)
	if vendor := a.Vendor(); vendor != nil {
		r.BaseURL = cmp.Or(r.BaseURL, vendor.BaseURL)
	}
	if r.Profile.Model == "" && mentions(r.Profile, modelMark) {
		return Launch{}, fmt.Errorf("the profile uses %s and sets no `model`", modelMark)
	}
	marks := strings.NewReplacer(baseURLMark, r.BaseURL, keyMark, r.Key, modelMark, r.Profile.Model)
	launch.Args, launch.Stdin = slices.Concat(r.Profile.Command, launch.Args, r.Profile.Args), nil
	for i, arg := range launch.Args {
		launch.Args[i] = marks.Replace(arg)
	}
	if settings := r.Profile.ACP; settings != nil {
		for _, name := range slices.Sorted(maps.Keys(settings.Set)) {
			launch.Env = append(launch.Env, name+"="+marks.Replace(settings.Set[name]))
		}
	}
	return launch, err
}

// setUp returns the part of a launch that does not come from the profile.
func (a acp) setUp(r Request) (Launch, error) {
	if a.known != nil {
		return a.known.prepareACP(r)
	}
	launch := Launch{Hide: slices.Clone(vendorConfig)}
	if !r.Edits { // The candidate may have written these instructions.
		for _, name := range []string{"AGENTS.md", "CLAUDE.md", "GEMINI.md"} {
			launch.Hide = append(launch.Hide, name, Nested+name)
		}
	}
	if a.api != "" {
		api := providers[a.api]
		launch.Env = []string{api.URLVariables[0] + "=" + r.BaseURL, api.KeyVariables[0] + "=" + r.Key}
	}
	return launch, nil
}

func (acp) NewReader(activity func(string)) Reader {
	return &acpClient{acpTurn: acpTurn{activity: activity}}
}
