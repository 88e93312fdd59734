package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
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
	repoSample = `
checks:
  - browser: {start: given, url: "http://localhost:1/given", scenarios: [{name: given, steps: [no_console_errors]}]}
`
)

// A key is one row of the reference.
type key struct {
	path, kind, preset, meaning string
}

const keysIntroduction = `
This page lists every key of the two configuration files. [Configuration](configuration.md) says where the files are and
how they are read. In a key, ` + "`NAME`" + ` is a name of your choice, and ` + "`[]`" + ` is an entry of a list.
`

func keysPage(src *source) (string, error) {
	user, repo, err := allKeys(src)
	if err != nil {
		return "", err
	}
	p := newPage("Configuration keys", keysIntroduction)
	section := func(title string, keys []key) {
		fmt.Fprintf(p, "\n## %s\n", title)
		p.table("Key", "Value", "Default", "Meaning")
		for _, k := range keys {
			p.row(code(k.path), k.kind, k.preset, k.meaning)
		}
	}
	section("Your `config.yaml`", user)
	section("The repository's `.landrail/config.yaml`", repo)
	return p.result()
}

func allKeys(src *source) (userKeys, repoKeys []key, err error) {
	user, repo, err := load(userSample, repoSample)
	if err != nil {
		return nil, nil, err
	}
	return src.keys("", reflect.ValueOf(user)), src.keys("", reflect.ValueOf(repo)), nil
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
func (src *source) keys(prefix string, v reflect.Value) (keys []key) {
	owner := name{pkg: strings.TrimPrefix(v.Type().PkgPath(), module), ident: v.Type().Name()}
	for field, value := range v.Fields() {
		word, option, _ := strings.Cut(cmp.Or(field.Tag.Get("key"), field.Tag.Get("json")), ",")
		switch {
		case word == "-":
		case option == "inline":
			keys = append(keys, src.keys(prefix, value)...)
		default:
			keys = append(keys, key{
				path:    prefix + word,
				kind:    kind(field.Type),
				preset:  preset(value),
				meaning: src.fieldMeaning(owner, field.Name),
			})
			if inner, step := within(value); isMapping(inner.Type()) {
				keys = append(keys, src.keys(prefix+word+step+".", inner)...)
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

// preset returns a key's default, or "" if it has none that can be shown.
func preset(v reflect.Value) string {
	text, k := fmt.Sprint(v), kind(v.Type())
	if k == "list" || k == "mapping" || v.IsZero() && k != "boolean" || strings.Contains(text, given) {
		return ""
	}
	return code(text)
}
