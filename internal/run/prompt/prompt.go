// Package prompt writes what the agents are told, from embedded templates that
// a user can override one by one.
package prompt

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"text/template"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/run"
)

// The templates that make a whole prompt. The others are parts of these.
const (
	Plan      = "plan.md"
	Advise    = "advise.md"
	Ask       = "ask.md"
	Implement = "implement.md"
	Fix       = "fix.md"
	Review    = "review.md"
)

// overrideLimit bounds a user's template, in bytes.
const overrideLimit = 1 << 20

//go:embed templates
var embedded embed.FS

// Overrides reads the user's templates from dir, which need not exist. It
// refuses a template that is misnamed or cannot be rendered, before any run
// depends on it.
func Overrides(dir string) (map[string]string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fault.New(fault.InvalidConfig, "read the prompts: %w", err).Then("ls -ld %s", dir)
	}
	overrides := map[string]string{}
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".md" || strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		path := filepath.Join(dir, entry.Name())
		overrides[entry.Name()], err = readOverride(path)
		if err != nil {
			return nil, fault.New(fault.InvalidConfig, "%s: %w", path, err).Then("edit or remove %s", path)
		}
	}
	if len(overrides) == 0 {
		return nil, nil
	}
	for _, name := range []string{Plan, Advise, Ask, Implement, Fix, Review, Examine} {
		if _, err := Render(name, overrides, everything); err != nil {
			return nil, fault.New(fault.InvalidConfig, "%s: %w", dir, err).Then("edit or remove that file")
		}
	}
	return overrides, nil
}

func readOverride(path string) (string, error) {
	if _, err := fs.Stat(embedded, "templates/"+filepath.Base(path)); err != nil {
		names, _ := fs.Glob(embedded, "templates/*")
		return "", fmt.Errorf(
			"no prompt has this name; they are %s",
			strings.ReplaceAll(strings.Join(names, ", "), "templates/", ""),
		)
	}
	if info, err := os.Stat(path); err == nil && (!info.Mode().IsRegular() || info.Size() > overrideLimit) {
		return "", errors.New("a prompt is a regular file of at most 1 MiB")
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	text, err := safetext.Decode(data)
	if err == nil && strings.TrimSpace(text) == "" {
		err = errors.New("the file is empty")
	}
	return text, err
}

// Render fills in the named template. Where a user's template leaves a required part out, that part comes last.
func Render(name string, overrides map[string]string, data Data) (string, error) {
	functions := template.FuncMap{"fence": fence, "describe": run.Describe, "join": strings.Join, "name": safetext.Name}
	set, err := template.New("").Funcs(functions).ParseFS(embedded, "templates/*")
	if err != nil {
		return "", err
	}
	for name, text := range overrides {
		if _, err := set.New(name).Parse(text); err != nil {
			return "", err
		}
	}
	var out strings.Builder
	if err := set.ExecuteTemplate(&out, name, data); err != nil {
		return "", err
	}
	for _, required := range requiredParts(name) {
		var part strings.Builder
		if err := set.ExecuteTemplate(&part, required, data); err != nil {
			return "", err
		}
		if !strings.Contains(out.String(), part.String()) {
			out.WriteString("\n" + part.String())
		}
	}
	return out.String(), nil
}

// requiredParts lists what a prompt must hold. Without mail.md an agent would ask again what the person
// has answered, and without earlier.md it would not know what a revision refers to.
func requiredParts(name string) []string {
	if name == Implement || name == Fix {
		return []string{"earlier.md", "mail.md"}
	}
	return []string{"mail.md"}
}

var backticks = lazyregexp.New("```+")

// fence quotes text in a block that the text cannot close.
func fence(text string) string {
	mark := "```"
	for _, run := range backticks().FindAllString(text, -1) {
		if len(run) >= len(mark) {
			mark = run + "`"
		}
	}
	return mark + "\n" + strings.TrimRight(text, "\n") + "\n" + mark
}
