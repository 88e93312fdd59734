package toolchain

import (
	"bytes"
	"cmp"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/sandbox/egress"
)

var (
	// goVariables come from the environment or from `go env -w`.
	goVariables = []string{
		"GOFLAGS", "GOPROXY", "GOSUMDB", "GONOSUMDB", "GOPRIVATE", "GONOPROXY", "GOINSECURE", "GOVCS", "GOTOOLCHAIN",
		"GO111MODULE", "GOEXPERIMENT", "GODEBUG", "GOFIPS140", "GOOS", "GOARCH", "GOAMD64", "GOARM64", "GOROOT",
		"CGO_ENABLED", "CGO_CFLAGS", "CGO_CPPFLAGS", "CGO_CXXFLAGS", "CGO_LDFLAGS", "CC", "CXX",
	}
	plainVariables = []string{
		"CFLAGS", "CPPFLAGS", "CXXFLAGS", "LDFLAGS", "PKG_CONFIG_PATH",
		"RUSTUP_TOOLCHAIN", "RUSTFLAGS", "PYENV_VERSION", "RBENV_VERSION", "NODENV_VERSION",
		"VIRTUAL_ENV", "CONDA_PREFIX", "CONDA_DEFAULT_ENV", "HOMEBREW_PREFIX", "HOMEBREW_CELLAR",
		"COREPACK_NPM_REGISTRY", "COREPACK_INTEGRITY_KEYS", "YARN_REGISTRY", "YARN_NPM_REGISTRY_SERVER",
		"UV_DEFAULT_INDEX", "UV_INDEX_URL", "UV_EXTRA_INDEX_URL", "PYTHONUSERBASE", "PYTHONNOUSERSITE",
		"GEM_HOME", "GEM_PATH", "ASDF_RUBY_VERSION", "DOTNET_ROLL_FORWARD",
		"CMAKE_PREFIX_PATH", "CMAKE_BUILD_PARALLEL_LEVEL", "CMAKE_POLICY_VERSION_MINIMUM",
	}
	// homeVariables name a toolchain's own folder, which the sandbox is shown.
	homeVariables = []string{
		"GOROOT", "JAVA_HOME", "DOTNET_ROOT", "RUSTUP_HOME", "PYENV_ROOT", "RBENV_ROOT", "NODENV_ROOT",
		"ASDF_DIR", "ASDF_DATA_DIR", "MISE_DATA_DIR", "VOLTA_HOME",
	}
	// caVariables name certificate authorities, whose files the sandbox is shown.
	caVariables = append(
		[]string{"SSL_CERT_DIR", "GIT_SSL_CAINFO", "NIX_SSL_CERT_FILE", "PIP_CERT", "CARGO_HTTP_CAINFO"},
		egress.CAFileVariables...)

	// unattended keeps package managers from asking, from updating themselves,
	// and from waiting a minute or more before they give up on a host.
	unattended = []string{
		"npm_config_fetch_retry_mintimeout=250", "npm_config_fetch_retry_maxtimeout=1000",
		"pnpm_config_fetch_retry_mintimeout=250", "pnpm_config_fetch_retry_maxtimeout=1000",
		"pnpm_config_verify_deps_before_run=false",
		"npm_config_update_notifier=false", "npm_config_audit=false", "npm_config_fund=false",
		"COREPACK_ENABLE_DOWNLOAD_PROMPT=0", "COREPACK_ENABLE_AUTO_PIN=0", "COREPACK_DEFAULT_TO_LATEST=0",
		"PIP_DISABLE_PIP_VERSION_CHECK=1", "PIP_RETRIES=2", "CARGO_NET_RETRY=1", "RUSTUP_AUTO_INSTALL=0",
		"COMPOSER_NO_INTERACTION=1", "COMPOSER_PROCESS_TIMEOUT=0", "DENO_NO_UPDATE_CHECK=1",
		"DOTNET_CLI_TELEMETRY_OPTOUT=1", "DOTNET_NOLOGO=1", "DOTNET_GENERATE_ASPNET_CERTIFICATE=false",
		"DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1",
	}
	offline = []string{
		"npm_config_offline=true", "pnpm_config_offline=true", "YARN_ENABLE_NETWORK=0", "COREPACK_ENABLE_NETWORK=0",
		"PIP_RETRIES=0", "UV_OFFLINE=1", "CARGO_NET_OFFLINE=true", "MAVEN_ARGS=--offline",
		"COMPOSER_DISABLE_NETWORK=1",
		// Each of these would fetch something before it ran a test.
		"BUNDLE_VERSION=system", "NuGetAudit=false",
	}
)

// keepPnpmVersion stops pnpm from fetching the version that a project pins. It is in capitals, because pnpm
// empties the lower-case name for a script, which may call pnpm again. npm warns of it as an unknown setting.
const keepPnpmVersion = "NPM_CONFIG_MANAGE_PACKAGE_MANAGER_VERSIONS=false"

// The parts of a URL that can hold a credential. Lists of URLs are separated by
// white space, commas or bars.
var (
	urlUser  = lazyregexp.New(`://[^/\s]*@`)
	urlQuery = lazyregexp.New(`(://[^?#\s]*)[?#][^\s,|]*`)
)

func withoutCredentials(text string) string {
	return urlQuery().ReplaceAllString(urlUser().ReplaceAllString(text, "://"), "$1")
}

// variables returns the toolchains' settings as variables without credentials.
func variables(host proc.Env) proc.Env {
	env := goSettings(host).Only(goVariables...).With(pipSettings(host)...).
		With(host.Only(slices.Concat(plainVariables, homeVariables, caVariables)...)...)
	for i, pair := range env {
		env[i] = withoutCredentials(pair)
	}
	return env
}

// showNamedPaths shows the files and folders that the settings point at.
func (s *Set) showNamedPaths() {
	for _, name := range homeVariables {
		s.view.show(s.env.Get(name))
	}
	if _, err := s.host.LookPath("rustup"); err == nil {
		s.view.show(cmp.Or(s.host.Get("RUSTUP_HOME"), inHome(s.host, ".rustup")))
	}
	if _, err := s.host.LookPath("asdf"); err == nil {
		s.view.show(inHome(s.host, ".tool-versions"))
	}
	if s.project.has("Cargo.toml") {
		for _, source := range s.cargo.Source {
			s.view.show(cmp.Or(source.Directory, source.LocalRegistry))
		}
	}
	authorities := []string{s.npmrc["cafile"], s.cargo.HTTP.CAInfo}
	for _, name := range caVariables {
		authorities = append(authorities, filepath.SplitList(s.env.Get(name))...)
	}
	for _, path := range slices.Compact(authorities) {
		if pem, _ := os.ReadFile(path); !bytes.Contains(pem, []byte("PRIVATE KEY")) {
			s.view.show(path)
		}
	}
	for _, source := range urlsIn(s.env.Get("GOPROXY"), s.env.Get("PIP_INDEX_URL"), s.env.Get("PIP_FIND_LINKS")) {
		if u, err := url.Parse(source); err == nil && u.Host == "" {
			s.view.show(u.Path)
		}
	}
	if s.project.has("package.json") {
		s.view.show(inHome(s.host, ".cache/ms-playwright"))
	}
	if config := miseConfig(s.host); config != "" {
		s.view.show(config)
	}
	s.provideLibraries()
}

// urlsIn splits lists of URLs.
func urlsIn(lists ...string) []string {
	return strings.FieldsFunc(
		strings.Join(lists, " "),
		func(c rune) bool { return strings.ContainsRune(",| \t\r\n", c) },
	)
}

// searchPath returns the absolute entries of PATH, each once.
func searchPath(host proc.Env) []string {
	var dirs []string
	for _, dir := range filepath.SplitList(cmp.Or(host.Get("PATH"), "/usr/bin:/bin")) {
		dir = filepath.Clean(dir)
		if filepath.IsAbs(dir) && !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// pathFor puts the repository's entries last for a Reader, so that a candidate
// cannot supply the interpreter that its own reviewer runs on.
func (s *Set) pathFor(use Use) string {
	var first, last []string
	for _, dir := range s.path {
		if use == Reader && (proc.Within(s.root, dir) || s.view.inRepo(dir)) {
			last = append(last, dir)
		} else {
			first = append(first, dir)
		}
	}
	return strings.Join(append(first, last...), string(filepath.ListSeparator))
}
