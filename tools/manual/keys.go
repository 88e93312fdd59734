package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"

	"github.com/landrail/landrail/internal/config"
)

// given stands for each value that the samples must set. What else they hold once they are read is a default.
const given = "given"

const (
	userSample = `
notify: [given]
delivery: {given: {command: [given]}}
temporal: {address: "given:1"}
team: {remote: /given, allowed_signers: /given}
`
	repoSample = `checks: [{browser: {start: given, url: "http://localhost:1/given", scenarios: [{name: given, steps: [no_console_errors]}]}}]`
)

// A key is one row of the reference.
type key struct {
	path, kind, preset, meaning string
}

func keysPage(root string) (string, error) {
	user, repo, err := allKeys(root)
	page := generated + "# Configuration keys\n\n[Configuration](configuration.md) says where the files are and how they are read. " +
		"`NAME` is a name of your choice, and `[]` an entry of a list.\n" +
		table(
			"Your `config.yaml`",
			user,
		) + table(
		"The repository's `.landrail/config.yaml`",
		repo,
	)
	return page, err
}

var pageName = regexp.MustCompile(`\b([a-z]+)\.md(#[a-z-]+)?`)

func table(title string, keys []key) string {
	var text strings.Builder
	text.WriteString("\n## " + title + "\n\n| Key | Value | Default | Meaning |\n|---|---|---|---|\n")
	for _, k := range keys {
		fmt.Fprintf(
			&text,
			"| `%s` | %s | %s | %s |\n",
			k.path,
			k.kind,
			k.preset,
			pageName.ReplaceAllString(k.meaning, "[$1]($0)"),
		)
	}
	return text.String()
}

func allKeys(root string) (userKeys, repoKeys []key, err error) {
	user, repo, err := load(userSample, repoSample)
	if err != nil {
		return nil, nil, err
	}
	comments, err := fieldComments(filepath.Join(root, "internal/config"))
	return comments.keys("", reflect.ValueOf(user)), comments.keys("", reflect.ValueOf(repo)), err
}

// load reads two texts as landrail reads the two files.
func load(userText, repoText string) (config.User, config.Repo, error) {
	dir, err := os.MkdirTemp("", "landrail-manual")
	if err != nil {
		return config.User{}, config.Repo{}, err
	}
	defer os.RemoveAll(dir)
	err = errors.Join(
		os.WriteFile(filepath.Join(dir, "config.yaml"), []byte(userText), 0o600),
		os.Mkdir(filepath.Join(dir, ".landrail"), 0o700),
		os.WriteFile(filepath.Join(dir, ".landrail/config.yaml"), []byte(repoText), 0o600),
	)
	user, userErr := config.LoadUser(config.Paths{Config: dir})
	repo, repoErr := config.LoadRepo(config.Paths{}, dir)
	return user, repo.Repo, errors.Join(err, userErr, repoErr)
}

// keys lists a struct's fields, and theirs. A field's `key` tag overrides its JSON name.
func (c comments) keys(prefix string, v reflect.Value) (keys []key) {
	for field, value := range v.Fields() {
		name, option, _ := strings.Cut(cmp.Or(field.Tag.Get("key"), field.Tag.Get("json")), ",")
		switch {
		case name == "-":
		case option == "inline":
			keys = append(keys, c.keys(prefix, value)...)
		default:
			keys = append(
				keys,
				key{
					path:    prefix + name,
					kind:    kind(field.Type),
					preset:  preset(value),
					meaning: c.meaning(v.Type().Name(), field.Name),
				},
			)
			if inner, step := within(value); isMapping(inner.Type()) {
				keys = append(keys, c.keys(prefix+name+step+".", inner)...)
			}
		}
	}
	return keys
}

// within returns what a pointer, a list or a map holds, and how a path says so.
func within(v reflect.Value) (inner reflect.Value, step string) {
	switch v.Kind() {
	case reflect.Pointer:
		if !v.IsNil() {
			return v.Elem(), ""
		}
	case reflect.Slice, reflect.Map:
		step = map[reflect.Kind]string{reflect.Slice: "[]", reflect.Map: ".NAME"}[v.Kind()]
		for _, first := range v.Seq2() {
			return first, step
		}
	default:
		return v, ""
	}
	return reflect.Zero(v.Type().Elem()), step
}

// isMapping is false for a struct that is written as text.
func isMapping(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && !t.Implements(reflect.TypeFor[fmt.Stringer]()) ||
		t == reflect.TypeFor[config.Scenario]()
}

func kind(t reflect.Type) string {
	switch {
	case t == reflect.TypeFor[config.Duration]():
		return "time"
	case t.Kind() == reflect.Slice:
		return "list"
	case t.Kind() == reflect.Map, t.Kind() == reflect.Pointer, isMapping(t):
		return "mapping"
	case t.Kind() == reflect.Bool:
		return "boolean"
	case t.Kind() == reflect.Int, t.Kind() == reflect.Float64:
		return "number"
	}
	return "text"
}

func preset(v reflect.Value) string {
	text := fmt.Sprint(v)
	if k := kind(
		v.Type(),
	); k == "list" || k == "mapping" || v.IsZero() && k != "boolean" ||
		strings.Contains(text, given) {
		return ""
	}
	return "`" + text + "`"
}
