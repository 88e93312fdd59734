package identity

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/task/manifest"
)

// Presented is what a task is handed. It exists in memory only.
type Presented struct {
	Env   []string // NAME=value
	Files []File
	Stdin *string
}

// Variables names, in order, those that the task gains.
func (p Presented) Variables() (names []string) {
	for _, pair := range p.Env {
		name, _, _ := strings.Cut(pair, "=")
		names = append(names, name)
	}
	for _, file := range p.Files {
		if file.ExposeAs != "" {
			names = append(names, file.ExposeAs)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// A File has a bare name. ExposeAs, if set, names the variable that gets its path.
type File struct {
	Name, ExposeAs string
	Content        []byte
}

var (
	envName    = lazyregexp.New(`^[A-Za-z_][A-Za-z0-9_]*$`)
	bareName   = lazyregexp.New(`^[^/\\\x00-\x1f]+$`)
	sourcePath = lazyregexp.New(`^(provider|subject|trust|credentials)(\.[\w-]+)*$`)
)

// Present applies p's bindings to the provider's result.
func (r *Resolved) Present(p manifest.Presentation) (Presented, error) {
	var c checker
	c.bindings(p.Bindings)
	if len(c.problems) > 0 {
		return Presented{}, fault.New(fault.InvalidInput, "%s: %s", c.problems[0].Path, c.problems[0].Message).
			Then("landrail task validate MANIFEST")
	}
	for _, held := range r.grant.credentials {
		if err := refuseShort(held.Value); err != nil && handsOver(p) {
			return Presented{}, err
		}
	}
	result, err := json.Marshal(struct {
		Provider    string                `json:"provider"`
		Subject     Subject               `json:"subject"`
		Trust       Trust                 `json:"trust"`
		Credentials map[string]credential `json:"credentials,omitempty"`
	}{
		Provider:    r.summary.Provider,
		Subject:     r.summary.Subject,
		Trust:       r.summary.Trust,
		Credentials: r.grant.credentials,
	})
	if err != nil {
		return Presented{}, err
	}
	presented := Presented{Env: slices.Clone(r.grant.exports)}
	for i, binding := range p.Bindings {
		found := gjson.GetBytes(result, binding.Source)
		if !found.Exists() {
			if binding.Required {
				return Presented{}, fault.New(fault.BindingMissing,
					"the identity has no %s, which a binding requires", binding.Source).
					Then("correct the binding's source, or supply the secret")
			}
			continue
		}
		value := render(found, binding.Format)
		switch target := binding.Target; target.Kind {
		case "env":
			if strings.ContainsRune(value, 0) {
				return Presented{}, fault.New(fault.IdentityFailed,
					"%s holds a NUL byte, which no variable can", binding.Source).
					Then("bind it to a file, or as base64")
			}
			presented.Env = append(presented.Env, target.Name+"="+value)
		case "file":
			presented.Files = append(
				presented.Files,
				File{Name: fileName(target, i), ExposeAs: target.ExposeAs, Content: []byte(value)},
			)
		case "stdin":
			presented.Stdin = &value
		}
	}
	return presented, nil
}

// render leaves an object or a list as JSON in every format.
func render(value gjson.Result, format string) string {
	switch format {
	case "json":
		return value.Raw
	case "base64":
		return base64.StdEncoding.EncodeToString([]byte(value.String()))
	default:
		return value.String()
	}
}

func fileName(target manifest.BindingTarget, index int) string {
	return cmp.Or(target.Name, fmt.Sprintf("%s-%d", cmp.Or(target.Prefix, "credential"), index))
}

func (c *checker) bindings(bindings []manifest.Binding) {
	taken := map[string]bool{}
	claim := func(path, what string) {
		if taken[what] {
			c.add(path, "an earlier binding already uses %s", what)
		}
		taken[what] = true
	}
	variable := func(path, name string) {
		c.variable(path, name)
		claim(path, "the variable "+name)
	}
	for i, binding := range bindings {
		at := fmt.Sprintf("presentation.bindings[%d].", i)
		if !sourcePath().MatchString(binding.Source) {
			c.add(at+"source", "must be a dotted path into credentials, subject, trust or provider")
		}
		target := binding.Target
		switch target.Kind {
		case "env":
			variable(at+"target.name", target.Name)
		case "file":
			name := fileName(target, i)
			if target.Prefix != "" && !bareName().MatchString(target.Prefix) {
				c.add(at+"target.prefix", "must be the start of a file name, with no folder")
			} else if !bareName().MatchString(name) || name == "." || name == ".." {
				c.add(at+"target.name", "must be a file name with no folder")
			}
			claim(at+"target.name", "the file "+name)
			if target.ExposeAs != "" {
				variable(at+"target.expose_as", target.ExposeAs)
			}
		case "stdin":
			claim(at+"target.kind", "stdin")
		}
		if target.Prefix != "" && target.Kind != "file" {
			c.add(at+"target.prefix", "applies only to a file")
		}
		if target.ExposeAs != "" && target.Kind != "file" {
			c.add(at+"target.expose_as", "applies only to a file")
		}
	}
}
