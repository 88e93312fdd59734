package adapter

import (
	"errors"
	"fmt"

	"github.com/landrail/landrail/internal/config"
)

// registry lists every adapter, in order of preference.
var registry = []struct {
	name    string
	adapter Adapter
	// generic means that the name is not a program's, so a profile must give a command.
	generic bool
}{
	{name: "claude", adapter: claude{}},
	{name: "codex", adapter: codex{}},
	{name: "gemini", adapter: gemini{}},
	{name: "opencode", adapter: opencode{}},
	{name: "pi", adapter: pi{}},
	{name: "omp", adapter: omp{}},
	{name: "grok", adapter: grok{}},
	{name: "acp", adapter: acp{}, generic: true},
	{name: "command", adapter: command{}, generic: true},
}

// Known names the CLIs that need no configuration, in order of preference.
// Each name is both the adapter's and the program's.
func Known() (names []string) {
	for _, entry := range registry {
		if !entry.generic {
			names = append(names, entry.name)
		}
	}
	return names
}

// Named returns the adapter with that name before any profile has configured it, or nil.
func Named(name string) Adapter {
	for _, entry := range registry {
		if entry.name == name {
			return entry.adapter
		}
	}
	return nil
}

// CapabilitiesOf returns those of the named adapter. A name that no adapter has supports nothing.
func CapabilitiesOf(name string) Capabilities {
	if cli := Named(name); cli != nil {
		return cli.Capabilities()
	}
	return Capabilities{Usage: NoUsage, Bridge: Unsupported, Images: Unsupported}
}

// For returns the adapter for a profile, or nil if it names none. The error is
// for a setting that the adapter cannot honour.
func For(p config.Agent) (Adapter, error) {
	if p.ACP != nil && p.Adapter != "acp" {
		return nil, errors.New("only `adapter: acp` takes the `acp` settings")
	}
	cli := Named(p.Adapter)
	if cli == nil {
		return nil, nil
	}
	if !cli.Capabilities().complete() {
		return nil, fmt.Errorf("the %s adapter does not state all of its capabilities", p.Adapter)
	}
	cli, err := cli.Configure(p)
	if err != nil {
		return nil, err
	}
	return cli, checkTools(cli, p)
}
