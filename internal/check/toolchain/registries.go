package toolchain

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/landrail/landrail/internal/base/awake"
	"github.com/landrail/landrail/internal/base/netaddr"
	"github.com/landrail/landrail/internal/base/proc"
)

// askTimeout bounds one question to a toolchain.
const askTimeout = 20 * time.Second

// askPip prints pip's default index and the host of its files. It runs without
// the site module's start-up, because an editable install's .pth file would run
// the repository's code.
const askPip = `import site, sys
sys.path += site.getsitepackages()
from pip._internal.models.index import PyPI
print(PyPI.simple_url, "https://" + PyPI.file_storage_domain)`

// Registries returns host-list entries for the package registries of the
// toolchains that the repository uses. Only the user's own settings count. A
// toolchain that is absent or does not answer adds none.
func (s *Set) Registries(ctx context.Context) []string {
	questions := []func(context.Context) []string{s.goRegistries, s.nodeRegistries, s.pythonRegistries}
	answers := make([][]string, len(questions))
	var asking sync.WaitGroup
	for i, ask := range questions {
		asking.Go(func() { answers[i] = ask(ctx) })
	}
	asking.Wait()
	var hosts []string
	for _, url := range slices.Concat(append(answers, s.cargoRegistries(), s.mavenRegistries())...) {
		if host, err := netaddr.HostOf(url); err == nil {
			hosts = append(hosts, host)
		}
	}
	slices.Sort(hosts)
	return slices.Compact(hosts)
}

func (s *Set) goRegistries(ctx context.Context) []string {
	if !s.project.has("go.mod") && !s.project.has("go.work") {
		return nil
	}
	proxies, sumdb, _ := strings.Cut(s.ask(ctx, "go", "env", "GOPROXY", "GOSUMDB"), "\n")
	urls := urlsIn(proxies)
	if words := strings.Fields(sumdb); len(words) > 0 { // NAME[+KEY] [URL]
		name, _, _ := strings.Cut(words[len(words)-1], "+")
		urls = append(urls, name)
	}
	for i, url := range urls {
		// As for the go command, a word with no dot or colon, such as "direct", is no host.
		if !strings.Contains(url, "://") && strings.ContainsAny(url, ".:") {
			urls[i] = "https://" + url
		}
	}
	return urls
}

func (s *Set) nodeRegistries(ctx context.Context) []string {
	if !s.project.has("package.json") {
		return nil
	}
	urls := urlsIn(s.npmrc["registry"])
	if len(urls) == 0 {
		urls = urlsIn(s.ask(ctx, "npm", "config", "get", "registry"))
	}
	if s.project.has("yarn.lock") {
		urls = append(
			urls,
			urlsIn(s.ask(ctx, "yarn", "config", "get", "registry"), s.env.Get("YARN_NPM_REGISTRY_SERVER"))...)
	}
	for key, url := range s.npmrc {
		if isScopeRegistry(key) {
			urls = append(urls, url)
		}
	}
	return append(urls, s.env.Get("COREPACK_NPM_REGISTRY"))
}

func (s *Set) pythonRegistries(ctx context.Context) []string {
	if !s.project.usesPython() {
		return nil
	}
	var urls []string
	for _, name := range []string{
		"PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL", "PIP_FIND_LINKS",
		"UV_DEFAULT_INDEX", "UV_INDEX_URL", "UV_EXTRA_INDEX_URL",
	} {
		urls = append(urls, urlsIn(s.env.Get(name))...)
	}
	defaults := urlsIn(s.ask(ctx, "python3", "-I", "-S", "-B", "-c", askPip))
	// The default index needs its file host also when the user spelled it out.
	isDefault := func(url string) bool { return strings.TrimSuffix(url, "/") == defaults[0] }
	if len(defaults) > 0 && (s.env.Get("PIP_INDEX_URL") == "" || slices.ContainsFunc(urls, isDefault)) {
		urls = append(urls, defaults...)
	}
	return urls
}

func (s *Set) cargoRegistries() []string {
	if !s.project.has("Cargo.toml") {
		return nil
	}
	var urls []string
	for _, source := range s.cargo.Source {
		urls = append(urls, strings.TrimPrefix(source.Registry, "sparse+"))
	}
	for _, registry := range s.cargo.Registries {
		urls = append(urls, strings.TrimPrefix(registry.Index, "sparse+"))
	}
	return urls
}

// ask runs a toolchain on the host and returns its output, or "". It runs in /,
// where no file of the repository can choose its version or its settings.
func (s *Set) ask(ctx context.Context, name string, args ...string) string {
	program, err := s.host.LookPath(name)
	if err != nil || s.view.inRepo(program) {
		return ""
	}
	ctx, cancel := awake.WithTimeout(ctx, askTimeout)
	defer cancel()
	env := s.host.Operational("COREPACK_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME").With(s.env...).
		With(unattended...).With(keepPnpmVersion).
		With(offline...).With("GOTOOLCHAIN=local", "GOWORK=off", "GOFLAGS=", "GOENV=off", "npm_config_logs_max=0")
	out, err := proc.Output(ctx, proc.Command{Args: append([]string{program}, args...), Dir: "/", Env: env})
	if err != nil {
		return ""
	}
	return string(out)
}
