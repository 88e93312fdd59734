package config

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v4"
)

const (
	repoFolder = ".landrail"
	repoConfig = repoFolder + "/config.yaml"

	landrailIgnore = ".landrailignore"
)

// ignoreFiles are read in this order, so that the rules of .landrailignore win.
var ignoreFiles = []string{stringbeanIgnore, landrailIgnore}

// A RepoFile is everything that a repository says about runs in it.
type RepoFile struct {
	Repo
	// Path and Digest identify the configuration file; both are "" without one.
	// Digest does not depend on the file's encoding or line endings.
	Path, Digest string
	// Ignore holds gitignore rules: stringbean's, those of .landrailignore, then Exclude.
	Ignore []string
}

// LoadRepo reads the configuration and ignore files in the checkout at root,
// none of which need exist. It takes only the meaning of ~ from paths.
func LoadRepo(paths Paths, root string) (RepoFile, error) {
	dir, err := os.OpenRoot(root)
	if err != nil {
		return RepoFile{}, err
	}
	defer dir.Close()

	var file RepoFile
	path := filepath.Join(root, repoConfig)
	text, found, err := readYAML(dir.OpenFile, repoConfig, path)
	if err != nil {
		return RepoFile{}, err
	}
	if found {
		file.Path, file.Digest = path, fmt.Sprintf("%x", sha256.Sum256([]byte(text)))
	}
	var excluded []ignoreRule
	file.Repo, excluded, err = paths.parseRepo(path, text)
	if err != nil {
		return RepoFile{}, err
	}
	file.Ignore, err = paths.loadIgnoreRules(dir, excluded)
	if err != nil {
		return RepoFile{}, err
	}
	return file, nil
}

// parseRepo parses a repository's configuration. It also returns the rules of Exclude with their lines.
func (p Paths) parseRepo(path, text string) (repo Repo, excluded []ignoreRule, err error) {
	err = decode(path, text, fields{
		"setup":        into(&repo.Setup, list(script)),
		"checks":       into(&repo.Checks, p.checks),
		"dependencies": into(&repo.Dependencies, list(dependency)),
		"scope":        into(&repo.Scope, list(glob)),
		"tests":        into(&repo.Tests, list(glob)),
		"reviewers":    into(&repo.Reviewers, reviewerRules),
		"hooks":        into(&repo.Hooks, oneOf(HooksAuto, HooksRequired, HooksOff)),
		"trailers":     into(&repo.Trailers, oneOf(SwitchOn, SwitchOff)),
		"push_notes":   into(&repo.PushNotes, oneOf(SwitchOn, SwitchOff)),
		"pre_push":     into(&repo.PrePush, oneOf(SwitchOn, SwitchOff)),
		"exclude":      into(&excluded, list(excludeRule)),
		"checks_read":  into(&repo.ChecksRead, list(glob)),
		"mutants": fields{
			"budget":        into(&repo.Mutants.Budget, timeOrOff),
			"ask_for_tests": into(&repo.Mutants.AskForTests, boolean),
		}.read,
		"network": fields{
			"checks":      into(&repo.Network.Checks, list(host)),
			"setup":       into(&repo.Network.Setup, list(host)),
			"implementer": into(&repo.Network.Implementer, list(host)),
		}.read,
		"services": into(&repo.Services, list(service)),
		"env":      into(&repo.Env, list(variable)),
		"read":     into(&repo.Read, list(p.readable)),
		"history":  into(&repo.History, boolean),
	}.read)
	if excluded != nil {
		repo.Exclude = ruleTexts(excluded)
	}
	return repo, excluded, err
}

func (p Paths) checks(v value) ([]Check, error) {
	named := map[string]int{}
	return list(func(item value) (Check, error) {
		c, err := p.check(item)
		if first, taken := named[c.Name]; err == nil && taken && c.Name != "" {
			return c, item.errorf("the check on line %d is also named %.60q", first, c.Name)
		}
		named[c.Name] = item.Line
		return c, err
	})(v)
}

func (p Paths) check(v value) (c Check, err error) {
	// YAML reads the bare command `echo done: ok` as a mapping with one odd key.
	if v.Kind != yaml.MappingNode || len(v.Content) == 2 && strings.Contains(v.Content[0].Value, " ") {
		c.Run, err = script(v)
		return c, err
	}
	err = fields{
		"name":     into(&c.Name, line),
		"run":      into(&c.Run, script),
		"browser":  into(&c.Browser, browser),
		"dir":      into(&c.Dir, folder),
		"paths":    into(&c.Paths, list(glob)),
		"optional": into(&c.Optional, boolean),
		"timeout":  into(&c.Timeout, duration),
		"services": into(&c.Services, list(service)),
		"env":      into(&c.Env, list(variable)),
		"read":     into(&c.Read, list(p.readable)),
	}.read(v)
	switch {
	case err != nil:
	case c.Browser != nil && c.Run != "":
		err = v.errorf("a check has run or browser, not both; the server's command is browser.start")
	case c.Browser != nil:
		c.Run = "browser: " + c.Browser.Start
	case c.Run == "":
		err = v.errorf("expected a run key with the command")
	}
	return c, err
}

func dependency(v value) (string, error) {
	dir, err := folder(v)
	if err == nil && (dir == "" || IsSettingsFile(dir)) {
		return "", v.expected("an ignored folder below the root, such as node_modules")
	}
	return dir, err
}
