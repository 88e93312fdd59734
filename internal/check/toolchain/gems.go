package toolchain

import (
	"cmp"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/base/yamldoc"
)

var (
	// bundlerVariables are the settings of Bundler that the sandbox gets. The others may be logins.
	bundlerVariables = []string{
		"BUNDLE_PATH", "BUNDLE_PATH__SYSTEM", "BUNDLE_DEPLOYMENT", "BUNDLE_FROZEN", "BUNDLE_WITH", "BUNDLE_WITHOUT",
		"BUNDLE_ONLY", "BUNDLE_FORCE_RUBY_PLATFORM", "BUNDLE_GEMFILE",
	}
	// gemLogins are where the clone of a gem keeps its address, which may hold a token.
	gemLogins = []string{"bundler/gems/*/.git/config", "cache/bundler/git/*/config"}
)

// bundlerSettings reads one of Bundler's configuration files.
func bundlerSettings(text string) (env proc.Env) {
	var values map[string]string
	_ = yamldoc.Unmarshal(text, &values) // Bundler says what is wrong with it
	for _, name := range slices.Sorted(maps.Keys(values)) {
		env = append(env, name+"="+values[name])
	}
	return env.Only(bundlerVariables...)
}

// bundlerFolder returns where Bundler would install the gems of the project in dir, if that is inside it.
func bundlerFolder(root fs.FS, dir string) string {
	settings := bundlerSettings(ReadText(root, path.Join(dir, ".bundle/config")))
	return cmp.Or(settings.Get("BUNDLE_PATH"), "vendor/bundle")
}

// provideGems shows the gems that lie outside Ruby's own installation, and passes Bundler's
// settings as variables, because git usually ignores the project's file of them.
func (s *Set) provideGems() {
	file := cmp.Or(s.host.Get("BUNDLE_USER_CONFIG"), inHome(s.host, ".bundle/config"))
	user := bundlerSettings(ReadText(os.DirFS(filepath.Dir(file)), filepath.Base(file))).
		With(s.host.Only(bundlerVariables...)...)
	s.env = s.env.With(user...)
	if len(s.project.bundles) > 0 {
		s.env = s.env.With(
			bundlerSettings(ReadText(os.DirFS(s.root), path.Join(s.project.bundles[0], ".bundle/config")))...)
	}

	folders := append(filepath.SplitList(s.host.Get("GEM_PATH")), s.host.Get("GEM_HOME"))
	// Only the user's own settings choose what is shown.
	for _, parent := range []string{
		inHome(s.host, ".gem/ruby"),
		filepath.Join(xdg(s.host, "XDG_DATA_HOME"), "gem/ruby"),
		filepath.Join(user.Get("BUNDLE_PATH"), "ruby"),
		"/var/lib/gems",
	} {
		folders = append(folders, glob(parent, "*")...)
	}
	for _, folder := range folders {
		if isFolder(filepath.Join(folder, "specifications")) && s.view.show(filepath.Clean(folder)) {
			s.view.secrets = append(s.view.secrets, glob(folder, gemLogins...)...)
		}
	}
}

// glob returns the paths below an absolute folder that match the patterns.
func glob(dir string, patterns ...string) (paths []string) {
	if !filepath.IsAbs(dir) {
		return nil
	}
	for _, pattern := range patterns {
		names, _ := fs.Glob(os.DirFS(dir), pattern)
		paths = append(paths, below(dir, names)...)
	}
	return paths
}
