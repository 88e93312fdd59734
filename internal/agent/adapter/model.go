package adapter

import (
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/config"
)

// ObeysModel reports whether the model of a Request reaches p's program, and is not overruled by p's own arguments.
func ObeysModel(p config.Agent) bool {
	if p.Adapter == "command" || mentions(p, modelMark) {
		return true
	}
	if cli, _ := For(p); p.Adapter == "acp" { // a profile that For refuses is never called
		if server, _ := cli.(acp); server.known == nil {
			return false
		}
	}
	return !slices.ContainsFunc(slices.Concat(p.Command, p.Args), func(arg string) bool {
		return arg == "-m" || arg == "--model" || strings.HasPrefix(arg, "--model=")
	})
}
