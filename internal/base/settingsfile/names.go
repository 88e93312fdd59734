package settingsfile

import (
	"path"
	"slices"
	"strings"
)

// A format is one kind of settings file.
type format struct {
	folder    string // the folder that the file must be in, if any
	stem      string // the word that every variant of its name has
	extension string // a word that must follow the stem, if any
	names     []string
	parse     parser
}

// formats are tried in order.
var formats = []format{
	{stem: "npmrc", names: []string{".npmrc"}, parse: parseNpmrc},
	{stem: "pnpmrc", names: []string{".pnpmrc"}, parse: parseNpmrc},
	{stem: "yarnrc", extension: "yml", names: []string{".yarnrc.yml"}, parse: parseYAML},
	{stem: "yarnrc", extension: "yaml", names: []string{".yarnrc.yaml"}, parse: parseYAML},
	{stem: "yarnrc", names: []string{".yarnrc"}, parse: parseYarnrc},
	{stem: "bunfig", extension: "toml", names: []string{"bunfig.toml", ".bunfig.toml"}, parse: parseTOML},
	{stem: "pypirc", names: []string{".pypirc"}, parse: parseINI},
	{stem: "pip", extension: "conf", names: []string{"pip.conf"}, parse: parseINI},
	{stem: "pip", extension: "ini", names: []string{"pip.ini"}, parse: parseINI},
	{stem: "uv", extension: "toml", names: []string{"uv.toml"}, parse: parseTOML},
	{stem: "poetry", extension: "toml", names: []string{"poetry.toml"}, parse: parseTOML},
	{stem: "pdm", extension: "toml", names: []string{"pdm.toml"}, parse: parseTOML},
	{stem: "condarc", extension: "yml", parse: parseYAML},
	{stem: "condarc", extension: "yaml", parse: parseYAML},
	{stem: "condarc", names: []string{".condarc"}, parse: parseYAML},
	{stem: "gemrc", names: []string{".gemrc"}, parse: parseYAML},
	{stem: "gradle", extension: "properties", names: []string{"gradle.properties"}, parse: parseProperties},
	{stem: "nuget", extension: "config", names: []string{"nuget.config"}, parse: parseNuGet},
	{stem: "settings", extension: "xml", names: []string{"settings.xml", "settings-security.xml"}, parse: parseMaven},
	{stem: "auth", extension: "json", names: []string{"auth.json"}, parse: parseComposer},
	{folder: ".cargo", stem: "config", names: []string{"config", "config.toml"}, parse: parseTOML},
	{folder: ".bundle", stem: "config", names: []string{"config"}, parse: parseBundler},
}

var (
	// otherExtensions end the name of a file that is only about a settings file, as npmrc.test.js is.
	otherExtensions = strings.Fields(`
		adoc bash bat c cc cjs cmd cpp cs css cts dart diff ex exs gif go gradle groovy gz h hs html java jpg js json
		jsx kt kts lock lua md mdx mjs mts nix patch pdf php pl png ps1 py pyc pyi rb rs rst scala sh snap svelte svg
		swift tf tgz ts tsx txtar vue xml yaml yml zip zsh`)
	// lookalikes are Gradle's own files, whose checksums and download addresses would be taken for tokens.
	lookalikes = []string{"gradle-wrapper.properties", "gradle-daemon-jvm.properties"}
)

// Is reports whether the slash path has the name of a settings file that may hold a credential, or a variant of one.
func Is(name string) bool { return parserFor(name) != nil }

// IsVariant reports whether the name is that of a settings file with words added, such as .npmrc.ci.
func IsVariant(name string) bool {
	found, variant := formatOf(name)
	return found != nil && variant
}

// parserFor returns nil for a path that is not that of a settings file.
func parserFor(name string) parser {
	found, variant := formatOf(name)
	switch {
	case found == nil:
		return nil
	case !variant:
		return found.parse
	}
	return func(text string) ([]field, bool) {
		if strings.HasPrefix(text, "#!/") { // a script, such as bin/write-npmrc
			return nil, true
		}
		return found.parse(text)
	}
}

// formatOf returns the format that a path's name suggests, or nil.
func formatOf(name string) (found *format, variant bool) {
	folder, base := path.Split(strings.ToLower(name))
	for i := range formats {
		switch f := &formats[i]; {
		case !strings.Contains(base, f.stem), f.folder != "" && path.Base(folder) != f.folder:
		case slices.Contains(f.names, base):
			return f, false
		case f.hasVariant(base):
			return f, true
		}
	}
	return nil, false
}

// hasVariant reports whether base is the format's name with words before, inside or after it.
func (f *format) hasVariant(base string) bool {
	words := strings.FieldsFunc(base, func(r rune) bool { return strings.ContainsRune("._-~ ", r) })
	i := slices.Index(words, f.stem)
	if i < 0 || f.extension != "" && !slices.Contains(words[i:], f.extension) || slices.Contains(lookalikes, base) {
		return false
	}
	last := strings.TrimPrefix(path.Ext(base), ".")
	return last == f.extension || !slices.Contains(otherExtensions, last)
}
