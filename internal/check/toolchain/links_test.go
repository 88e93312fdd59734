package toolchain

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestLinksFindsFoldersBesideTheRepository(t *testing.T) {
	for name, text := range map[string]string{
		"package.json":     "\uFEFF" + `{"devDependencies": {"a": "file:../dep", "b": "file:inner", "c": "file:.."}}`,
		"sub/go.mod":       "module m\r\nreplace (\r\n\tx => ../../dep // ours\r\n\ty => z v1.0.0\r\n)\r\n",
		"go.work":          "use (\n.\n../dep\n)\n",
		"Cargo.toml":       "[lib]\npath = 'src/lib.rs'\n[target.'cfg(unix)'.dependencies]\ndep = { path = '../dep' }\n",
		"pyproject.toml":   "[tool.uv.sources]\ndep = { path = '../dep', editable = true }\n",
		"Gemfile":          "# gem 'old', path: '../unused'\ngem 'dep', path: '../dep'\n",
		".venv/lib/python3.12/site-packages/dep.pth": "import os\nTOP/dep\n",
		".venv/lib/python3.12/site-packages/dep-1.dist-info/direct_url.json": `{"url": "file://TOP/dep", "dir_info": {"editable": true}}`,
		"node_modules/@scope/dep": "-> ../../../dep",
	} {
		t.Run(filepath.Base(name), func(t *testing.T) {
			top := t.TempDir()
			write := func(name, text string) {
				file := filepath.Join(top, name)
				err := os.MkdirAll(filepath.Dir(file), 0o700)
				if target, isLink := strings.CutPrefix(text, "-> "); err == nil && isLink {
					err = os.Symlink(target, file)
				} else if err == nil {
					err = os.WriteFile(file, []byte(strings.ReplaceAll(text, "TOP", top)), 0o600)
				}
				if err != nil {
					t.Fatal(err)
				}
			}
			write("repo/"+name, text)
			write("repo/inner/a", "")
			write("dep/package.json", `{"dependencies": {"further": "link:../further"}}`)
			write("further/a", "")
			write("unused/a", "")
			var files []string
			if NamesLinks(name) {
				files = []string{name}
			}
			got := Links(filepath.Join(top, "repo"), files, []string{".venv", "node_modules"})
			if want := []string{filepath.Join(top, "dep"), filepath.Join(top, "further")}; !slices.Equal(got, want) {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
}

func FuzzLinkReaders(f *testing.F) {
	f.Add("replace x => ../x\n")
	f.Add("[a]\npath = '../x'\n")
	f.Fuzz(func(_ *testing.T, text string) {
		for _, read := range linkReaders {
			read(text)
		}
	})
}
