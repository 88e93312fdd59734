package toolchain

import (
	"slices"
	"testing"
)

func TestBuilds(t *testing.T) {
	type files = map[string]string
	for _, c := range []struct {
		dir           string
		files         files
		ignored, want []string
	}{
		{".", files{"package.json": `{"scripts": {"build": "tsc", "codegen": "x"}}`}, nil, []string{"npm run codegen", "npm run build"}},
		{"my web", files{"my web/package.json": `{"scripts": {"build": "tsc"}}`, "pnpm-lock.yaml": ""}, nil, []string{"cd './my web' && pnpm run build"}},
		{".", files{"package.json": `{}`, "pnpm-workspace.yaml": ""}, nil, []string{"pnpm --recursive run build"}},
		{".", files{"package.json": `{"workspaces": ["a"]}`}, nil, []string{"npm run build --workspaces --if-present"}},
		{".", files{"package.json": `{"scripts": {"test": "x"}}`}, nil, nil},
		{".", files{"go.mod": ""}, []string{"a.log"}, nil},
		{".", files{"go.mod": ""}, []string{"a.pb.go"}, []string{"go generate ./..."}},
		{".", files{"Makefile": "build := x\nall: a\r\ngenerate:\r\n"}, []string{"a"}, []string{"make generate", "make all"}},
		{".", files{"configure": ""}, []string{"Makefile"}, []string{"./configure && make"}},
	} {
		read := func(name string) (string, bool) {
			text, found := c.files[name]
			return text, found
		}
		if got := Builds(c.dir, read, c.ignored); !slices.Equal(got, c.want) {
			t.Errorf("%v: got %q, want %q", c.files, got, c.want)
		}
	}
}
