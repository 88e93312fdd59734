package adapter

import (
	"bytes"
	"slices"
	"strings"
)

// WithoutBypass returns a launch's arguments for a CLI whose mode without
// approvals is forbidden. The role's tools are allowed by name instead, so the
// organisation's rules still judge each use. The first words, of the profile's command, stay.
func WithoutBypass(args []string, first int) []string {
	names := []string{"mcp__" + bridgeName}
	for _, arg := range args[first:] {
		if tools, ok := strings.CutPrefix(arg, "--tools="); ok {
			for tool := range strings.SplitSeq(tools, ",") {
				if !slices.Contains(claude{}.toolbox().editing, tool) { // acceptEdits covers those in the workspace
					names = append(names, tool)
				}
			}
		}
	}
	allowed := "--allowedTools=" + strings.Join(names, ",")
	kept := slices.Clone(args[:first])
	for _, arg := range args[first:] {
		switch arg {
		case "--dangerously-skip-permissions":
			kept = append(kept, "--permission-mode=acceptEdits", allowed)
		case "--approval-mode=yolo": // Gemini CLI takes its list of core tools as allowed
			kept = append(kept, "--approval-mode=auto_edit")
		default:
			kept = append(kept, arg)
		}
	}
	return kept
}

// AllowHooks undoes a launch's switch for all hooks, so that those of an organisation's policy run.
// The repository's still do not, since its settings are untrusted or hidden.
func AllowHooks(launch Launch) {
	for name, off := range map[string]string{
		"config.toml":           "features.hooks = false",
		".gemini/settings.json": `"hooksConfig": {"enabled": false}`,
	} {
		if settings, ok := launch.Files[name]; ok {
			launch.Files[name] = bytes.Replace(
				settings,
				[]byte(off),
				[]byte(strings.Replace(off, "false", "true", 1)),
				1,
			)
		}
	}
}
