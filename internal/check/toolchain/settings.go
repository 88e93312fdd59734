package toolchain

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/landrail/landrail/internal/base/bounded"
	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/base/safetext"
	"github.com/landrail/landrail/internal/sandbox"
)

// maxFileSize bounds what is read of a settings file or a manifest.
const maxFileSize = 1 << 20

// npmKeys are the npm settings that the sandbox gets, besides each scope's registry.
var npmKeys = []string{
	"registry",
	"cafile",
	"strict-ssl",
	"legacy-peer-deps",
	"engine-strict",
	"ignore-scripts",
	"save-exact",
}

// pipKeys are the pip settings that the sandbox gets.
var pipKeys = []string{"index-url", "extra-index-url", "find-links", "no-index", "trusted-host", "cert"}

// settings are the "key = value" lines of a file. Below an INI heading, a key
// is "heading.key".
type settings map[string]string

// readSettings returns nil if the file is absent.
func readSettings(path string) settings {
	text := ReadText(os.DirFS(filepath.Dir(path)), filepath.Base(path))
	if text == "" {
		return nil
	}
	return parseSettings(text)
}

func parseSettings(text string) settings {
	found := settings{}
	var section, key string
	for raw := range strings.Lines(text) {
		line := strings.TrimSpace(raw)
		name, value, assigns := strings.Cut(line, "=")
		switch {
		case line == "" || line[0] == '#' || line[0] == ';':
		case line[0] == '[':
			section, key = strings.Trim(line, "[]")+".", ""
		case key != "" && section != "" && raw[0] != line[0] && !assigns: // indented: the value goes on
			found[key] = strings.TrimSpace(found[key] + " " + line)
		case assigns:
			key = section + strings.TrimSpace(name)
			found[key] = strings.TrimSpace(value)
		}
	}
	return found
}

func decodeText(r io.Reader) string {
	data, _ := io.ReadAll(io.LimitReader(r, maxFileSize))
	text, _ := safetext.Decode(data) // a file that is not text says nothing
	return text
}

// goSettings returns what `go env -w` stored, overridden by host. The file is read here
// because the go command takes longer and writes counters.
func goSettings(host proc.Env) proc.Env {
	dir := xdg(host, "XDG_CONFIG_HOME")
	if runtime.GOOS == "darwin" {
		dir = inHome(host, "Library/Application Support")
	}
	var env proc.Env
	if file := cmp.Or(host.Get("GOENV"), filepath.Join(dir, "go", "env")); filepath.IsAbs(file) {
		for name, value := range readSettings(file) {
			env = append(env, name+"="+value)
		}
	}
	slices.Sort(env)
	return env.With(
		slices.DeleteFunc(
			slices.Clone(host),
			func(pair string) bool { return strings.Index(pair, "=") == len(pair)-1 },
		)...)
}

func goModuleCache(host proc.Env) string {
	env := goSettings(host)
	gopath, _, _ := strings.Cut(env.Get("GOPATH"), string(filepath.ListSeparator))
	return cmp.Or(env.Get("GOMODCACHE"), filepath.Join(cmp.Or(gopath, inHome(host, "go")), "pkg", "mod"))
}

// npmrcFiles lists the global file, then the user's.
func npmrcFiles(host proc.Env) []string {
	var files []string
	if node, err := host.LookPath("node"); err == nil {
		files = append(files, filepath.Join(resolved(node), "../../etc/npmrc"))
	}
	return append(files, cmp.Or(npmVariable(host, "userconfig"), inHome(host, ".npmrc")))
}

func npmVariable(host proc.Env, key string) string {
	name := "npm_config_" + strings.ReplaceAll(key, "-", "_")
	return cmp.Or(host.Get(name), host.Get(strings.ToUpper(name)))
}

// readNpmrc returns the user's npm settings that hold no credential.
func readNpmrc(host proc.Env) settings {
	all := settings{}
	for _, file := range npmrcFiles(host) {
		maps.Copy(all, readSettings(file))
	}
	for _, key := range npmKeys {
		all[key] = cmp.Or(npmVariable(host, key), all[key])
	}
	kept := settings{}
	for key, value := range all {
		if value != "" && (slices.Contains(npmKeys, key) || isScopeRegistry(key)) {
			kept[key] = withoutCredentials(strings.Trim(value, `"'`))
		}
	}
	return kept
}

func isScopeRegistry(key string) bool {
	return strings.HasPrefix(key, "@") && strings.HasSuffix(key, ":registry")
}

// pipFiles lists pip's configuration files. A later one overrides an earlier.
func pipFiles(host proc.Env) []string {
	return []string{
		"/etc/xdg/pip/pip.conf", "/etc/pip.conf", inHome(host, ".pip/pip.conf"),
		filepath.Join(xdg(host, "XDG_CONFIG_HOME"), "pip/pip.conf"), host.Get("PIP_CONFIG_FILE"),
	}
}

// pipSettings returns pip's configuration as the variables that say the same.
func pipSettings(host proc.Env) proc.Env {
	all := settings{}
	for _, file := range pipFiles(host) {
		if host.Get("PIP_CONFIG_FILE") != os.DevNull && filepath.IsAbs(file) { // pip's way to read none
			for key, value := range readSettings(file) {
				all[strings.ReplaceAll(key, "_", "-")] = value
			}
		}
	}
	var env proc.Env
	for _, key := range pipKeys {
		name := "PIP_" + strings.ToUpper(strings.ReplaceAll(key, "-", "_"))
		if value := cmp.Or(host.Get(name), all["install."+key], all["global."+key]); value != "" {
			env = append(env, name+"="+value)
		}
	}
	return env
}

// cargoConfig is the part of Cargo's configuration that the sandbox gets. Tokens,
// credential providers and the [env] table have no field here.
type cargoConfig struct {
	Source map[string]struct {
		Registry      string `toml:"registry,omitempty"`
		ReplaceWith   string `toml:"replace-with,omitempty"`
		Directory     string `toml:"directory,omitempty"`
		LocalRegistry string `toml:"local-registry,omitempty"`
		Git           string `toml:"git,omitempty"`
		Branch        string `toml:"branch,omitempty"`
		Tag           string `toml:"tag,omitempty"`
		Rev           string `toml:"rev,omitempty"`
	} `toml:"source,omitempty"`
	Registries map[string]struct {
		Index string `toml:"index,omitempty"`
	} `toml:"registries,omitempty"`
	Build  cargoFlags            `toml:"build,omitempty"`
	Target map[string]cargoFlags `toml:"target,omitempty"`
	HTTP   struct {
		CAInfo string `toml:"cainfo,omitempty"`
	} `toml:"http,omitempty"`
}

type cargoFlags struct {
	Linker    string `toml:"linker,omitempty"`
	RustFlags any    `toml:"rustflags,omitempty"` // a string or a list of them
}

func cargoHome(host proc.Env) string { return cmp.Or(host.Get("CARGO_HOME"), inHome(host, ".cargo")) }

func readCargoConfig(host proc.Env) cargoConfig {
	home := os.DirFS(cargoHome(host))
	var config cargoConfig
	if bounded.UnmarshalTOML([]byte(cmp.Or(ReadText(home, "config"), ReadText(home, "config.toml"))), &config) != nil {
		return cargoConfig{} // Cargo refuses such a file in the user's shell too
	}
	for name, source := range config.Source {
		source.Registry, source.Git = withoutCredentials(source.Registry), withoutCredentials(source.Git)
		for _, folder := range []*string{&source.Directory, &source.LocalRegistry} {
			// Cargo starts a relative path above its home, which may be elsewhere in the sandbox.
			if *folder != "" && !filepath.IsAbs(*folder) {
				*folder = filepath.Join(cargoHome(host), "..", *folder)
			}
		}
		config.Source[name] = source
	}
	for name, registry := range config.Registries {
		registry.Index = withoutCredentials(registry.Index)
		config.Registries[name] = registry
	}
	return config
}

// miseConfig returns the file with mise's global tool versions, unless it also
// sets variables, which is where people keep tokens.
func miseConfig(host proc.Env) string {
	dir := filepath.Join(xdg(host, "XDG_CONFIG_HOME"), "mise")
	var config struct{ Tools, Env any }
	if bounded.UnmarshalTOML([]byte(ReadText(os.DirFS(dir), "config.toml")), &config) != nil || config.Tools == nil ||
		config.Env != nil {
		return ""
	}
	return filepath.Join(dir, "config.toml")
}

var settingsVariable = lazyregexp.New(`\$\{(\w+)\}`)

// defineReferenced gives an empty value to each variable of the user's that the repository's settings
// name and that the sandbox lacks. Yarn and pnpm refuse a file that names an undefined one.
func (s *Set) defineReferenced(p *Provision) {
	for _, file := range []string{".npmrc", ".yarnrc", ".yarnrc.yml"} {
		for _, found := range settingsVariable().FindAllStringSubmatch(ReadText(os.DirFS(s.root), file), -1) {
			if name := found[1]; len(s.host.Only(name)) > 0 && len(p.Env.Only(name)) == 0 {
				p.Env = p.Env.With(name + "=")
			}
		}
	}
}

// addSettings shows copies of the npm and Cargo settings, which it keeps in dir.
func (s *Set) addSettings(p *Provision, dir string) error {
	s.defineReferenced(p)
	var npmrc []byte
	for _, key := range slices.Sorted(maps.Keys(s.npmrc)) {
		npmrc = fmt.Appendf(npmrc, "%s=%s\n", key, s.npmrc[key])
	}
	cargo, err := toml.Marshal(s.cargo)
	if err != nil {
		return fmt.Errorf("copy Cargo's settings: %w", err)
	}
	maven, err := s.mavenFile()
	if err != nil {
		return fmt.Errorf("copy Maven's settings: %w", err)
	}
	for _, file := range []struct {
		name, target string
		data         []byte
	}{
		{"npmrc", ".npmrc", npmrc},
		{"cargo.toml", ".cargo/config.toml", cargo},
		{"maven.xml", ".m2/settings.xml", maven},
		{"init.gradle", ".gradle/init.d/landrail.gradle", s.project.rerunSettings(gradleRerunsTests, gradleFiles)},
		{"bazelrc", ".bazelrc", s.project.rerunSettings(bazelRerunsTests, bazelFiles)},
	} {
		if len(file.data) == 0 {
			continue
		}
		source := filepath.Join(dir, file.name)
		if old, _ := os.ReadFile(source); !bytes.Equal(old, file.data) {
			if err := privatefs.WriteFile(source, file.data); err != nil {
				return err
			}
		}
		p.Mounts = append(p.Mounts, sandbox.Mount{Source: source, Target: inHome(s.host, file.target)})
	}
	return nil
}
