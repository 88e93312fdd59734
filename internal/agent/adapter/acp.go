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
	known Adapter
	api   string // "" for an agent with its own credentials
}

// Agents disagree on whether their token counts cover the turn or its last
// request, so only the broker's count is used.
func (acp) Reports() Accounting { return NoUsage }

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

func acpFor(p config.Agent) (cli acp, err error) {
	if len(p.Command) == 0 {
		return cli, errors.New("`command` must name a program, such as [gemini, --acp]")
	}
	if program := filepath.Base(p.Command[0]); p.ACP == nil && (program == "gemini" || program == "opencode") {
		p.Adapter = program
		cli.known, err = For(p)
		return cli, err
	}
	if p.ACP != nil {
		cli.api = p.ACP.API
	}
	switch {
	case cli.api == "" && (p.Auth+p.KeyEnv+p.BaseURL != "" || mentions(p, keyMark) || mentions(p, baseURLMark)):
		return cli, errors.New(
			"to keep the key on the host, say which API it is for: set `acp: {api: anthropic}`, or google or openai",
		)
	case p.Prompt != "":
		return cli, errors.New("the acp adapter sends the prompt its own way; remove `prompt`")
	case p.Tools != nil:
		return cli, errors.New("ACP cannot limit an agent's tools; remove `tools`")
	}
	return cli, nil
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

// setUp gives the part of a launch that is not the profile's.
func (a acp) setUp(r Request) (launch Launch, err error) {
	switch known := a.known.(type) {
	case gemini:
		known.asks = true
		launch, err = known.Prepare(r)
		launch.Args = []string{
			"--skip-trust",
			"--extensions=none",
			"--allowed-mcp-server-names=none",
			"--model=" + cmp.Or(r.Profile.Model, "pro"),
		}
	case opencode:
		launch, err = known.Prepare(r)
		asks := map[string]string{}
		for _, tool := range known.toolbox().allowed(r) {
			if tool == "bash" || tool == "edit" {
				asks[tool] = "ask"
			}
		}
		launch.Args, launch.Env = []string{"--pure"}, append(launch.Env, "OPENCODE_PERMISSION="+string(encoded(asks)))
	default:
		launch.Hide = slices.Clone(vendorConfig)
		if !r.Edits { // the instructions may be the candidate's
			for _, name := range []string{"AGENTS.md", "CLAUDE.md", "GEMINI.md"} {
				launch.Hide = append(launch.Hide, name, Nested+name)
			}
		}
		if a.api != "" {
			launch.Env = []string{
				providers[a.api].URLVariables[0] + "=" + r.BaseURL,
				providers[a.api].KeyVariables[0] + "=" + r.Key,
			}
		}
	}
	return launch, err
}

func (acp) NewReader(activity func(string)) Reader {
	return &acpClient{acpTurn: acpTurn{activity: activity}}
}
