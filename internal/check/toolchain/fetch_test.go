package toolchain

import (
	"slices"
	"testing"
	"testing/fstest"
)

func treeOf(texts map[string]string) Tree {
	return func(name string) (string, bool) {
		text, found := texts[name]
		return text, found
	}
}

func TestFetches(t *testing.T) {
	const lock = `{"packages": {
		"": {"name": "root", "hasInstallScript": true},
		"node_modules/@s/native": {"resolved": "https://npm.test/n.tgz", "hasInstallScript": true},
		"node_modules/local": {"resolved": "file:local.tgz", "hasInstallScript": true},
		"node_modules/a/node_modules/local": {"resolved": "https://npm.test/l.tgz", "hasInstallScript": true}}}`
	for changed, c := range map[string]struct {
		tree map[string]string
		want []string
	}{
		"a b/go.mod":      {map[string]string{}, []string{"cd './a b' && go mod download"}},
		"go.mod":          {map[string]string{"vendor/modules.txt": ""}, nil},
		"testdata/go.mod": {map[string]string{}, nil},
		"a/package.json":  {map[string]string{"package-lock.json": "\uFEFF" + lock}, []string{"npm ci --ignore-scripts", "npm rebuild -- @s/native"}},
		"pyproject.toml": {
			map[string]string{"pyproject.toml": "[project]\r\ndependencies = ['a>1; b']\r\n"},
			[]string{"./.venv/bin/python -I -m pip install -- 'a>1; b'"},
		},
	} {
		c.tree[changed] += ""
		set := Set{project: project{venvs: []string{".venv"}}}
		if got := set.Fetches([]string{changed}, treeOf(c.tree)); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", changed, got, c.want)
		}
	}
}

func TestOnlyAPackageManagersInstallIsOne(t *testing.T) {
	for command, want := range map[string]bool{
		"npm ci": true, "cd 'web' && pnpm install --frozen-lockfile": true, "yarn": true, "npm --prefix web ci": true, "go mod download": true,
		"python3 -m venv .venv; .venv/bin/pip install -r requirements.txt": true, "mvn -B dependency:go-offline": true,
		"yarn build": false, "npm run install": false, "npm ci && npx prisma generate": false, "mvn install": false,
		"npm ci # first\necho \"step #1\"; sh gen.sh": false, "npm ci $(sh gen.sh)": false, "npm ci\n'": false, "npm init": false,
	} {
		if installs, _ := SplitSetup([]string{command}); (len(installs) == 1) != want {
			t.Errorf("%q: want %v", command, want)
		}
	}
}

func TestOnlyInstallScriptsCount(t *testing.T) {
	with := func(script string) Tree {
		return treeOf(map[string]string{"package.json": `{"scripts": {"` + script + `": "x"}}`})
	}
	differ := func(script string, onlyInstall bool) bool {
		return ScriptsDiffer("package.json", with("test"), with(script), onlyInstall)
	}
	if differ("lint", true) || !differ("prepare", true) || !differ("lint", false) {
		t.Error("prepare is an install script, and lint is none")
	}
}

func TestHoldsProjectCopy(t *testing.T) {
	for origin, want := range map[string]bool{`{"dir_info": {}}`: true, `{"dir_info": {"editable": true}}`: false, `{"vcs_info": {}}`: false} {
		venv := fstest.MapFS{"lib/python3/site-packages/m-1.dist-info/direct_url.json": {Data: []byte(origin)}}
		if HoldsProjectCopy(venv) != want {
			t.Errorf("%s: want %v", origin, want)
		}
	}
}
