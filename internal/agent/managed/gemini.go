package managed

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/landrail/landrail/internal/base/proc"
)

// Gemini is the content of Gemini CLI's policy. That CLI ignores system files
// that root does not own, and root owns nothing in a user namespace, so they
// must reach it another way.
type Gemini struct {
	// Defaults rank below all other settings, and Overrides above them. Each is JSON, or nil.
	Defaults, Overrides []byte
	// Rules are the files for its policy engine, by name.
	Rules map[string][]byte
}

func (r *reader) gemini(dir string, host proc.Env) {
	overrides := cmp.Or(host.Get("GEMINI_CLI_SYSTEM_SETTINGS_PATH"), filepath.Join(dir, "settings.json"))
	defaults := cmp.Or(
		host.Get("GEMINI_CLI_SYSTEM_DEFAULTS_PATH"), filepath.Join(filepath.Dir(overrides), "system-defaults.json"),
	)
	r.Gemini.Defaults, r.Gemini.Overrides = r.json(defaults), r.json(overrides)
	for _, data := range [][]byte{r.Gemini.Defaults, r.Gemini.Overrides} {
		if disabled := gjson.GetBytes(data, "security.disableYoloMode"); disabled.Exists() {
			r.NoBypass = disabled.Bool()
		}
	}
	r.NoBypass = r.NoBypass || gjson.GetBytes(r.Gemini.Overrides, "admin.secureModeEnabled").Bool()
	r.Hooks = gjson.GetBytes(r.Gemini.Defaults, "hooks").Exists() ||
		gjson.GetBytes(r.Gemini.Overrides, "hooks").Exists()
	r.Model = gjson.GetBytes(r.Gemini.Overrides, "model.name").Str
	for _, path := range r.filesIn(filepath.Join(dir, "policies"), ".toml") {
		if r.Gemini.Rules == nil {
			r.Gemini.Rules = map[string][]byte{}
		}
		r.Gemini.Rules[filepath.Base(path)] = r.file(path)
	}
}

// Merge returns settings between the policy's defaults and its overrides.
func (g Gemini) Merge(settings []byte) ([]byte, error) {
	if g.Defaults == nil && g.Overrides == nil {
		return settings, nil
	}
	var merged any // the CLI's settings are open-ended
	for _, layer := range [][]byte{g.Defaults, settings, g.Overrides} {
		if layer == nil {
			continue
		}
		var value any
		if err := json.Unmarshal(layer, &value); err != nil {
			return nil, err
		}
		merged = overlay(merged, value, "")
	}
	return json.Marshal(merged)
}

// overlay puts upper over lower. A list replaces another, but lists of what is forbidden add up.
// A list of core tools can only narrow the role's.
func overlay(lower, upper any, key string) any {
	switch over := upper.(type) {
	case map[string]any:
		under, ok := lower.(map[string]any)
		if !ok {
			return over
		}
		for key, value := range over {
			under[key] = overlay(under[key], value, key)
		}
		return under
	case []any:
		if under, ok := lower.([]any); ok && key == "core" {
			return narrowed(under, over)
		} else if ok && slices.Contains([]string{"exclude", "excluded", "disabled"}, key) {
			return slices.Concat(under, over)
		}
	}
	return upper
}

// narrowed returns the tools that both lists allow. An entry may limit its tool, as in run_shell_command(git).
func narrowed(first, second []any) []any {
	within := func(entry any, list []any) bool {
		text, _ := entry.(string)
		tool, _, _ := strings.Cut(text, "(")
		return slices.Contains(list, any(tool)) || slices.Contains(list, any(text))
	}
	var both []any
	for _, entry := range slices.Concat(first, second) {
		if within(entry, first) && within(entry, second) && !slices.Contains(both, entry) {
			both = append(both, entry)
		}
	}
	if both == nil {
		return []any{"none"} // an empty list might be taken for no limit
	}
	return both
}
