package toolchain

import (
	"testing"
	"testing/fstest"
)

func TestFindServer(t *testing.T) {
	const vite = `{"scripts": {"dev": "vite", "build": "vite build", "preview": "vite preview"}}`
	for _, c := range []struct {
		files map[string]string
		want  string // the command, or the folder of pages
	}{
		{map[string]string{"package.json": vite, "index.html": ""}, "npm run dev"},
		{map[string]string{"package.json": "\uFEFF" + vite, "pnpm-lock.yaml": ""}, "pnpm run dev"},
		{map[string]string{"package.json": vite, "bun.lock": ""}, "bun run dev"},
		{map[string]string{"package.json": `{"scripts": {"dev": "tsc -w", "start": "node ."}}`}, "npm run start"},
		{
			map[string]string{"package.json": `{"scripts": {"build": "vite build", "preview": "vite preview"}}`},
			"npm run build && npm run preview",
		},
		{map[string]string{"Procfile": "worker: a\r\nweb: b $PORT\r\n"}, "export PORT=5100; b $PORT"},
		{map[string]string{"manage.py": "import django", "package.json": vite}, "python3 manage.py runserver"},
		{map[string]string{"bin/rails": "", "config.ru": ""}, "ruby bin/rails server"},
		{map[string]string{"public/index.html": ""}, "./public/"},
		{map[string]string{"package.json": `{"scripts": {"test": "jest"}}`, "manage.py": "import flask"}, ""},
	} {
		root := fstest.MapFS{}
		for name, text := range c.files {
			root[name] = &fstest.MapFile{Data: []byte(text)}
		}
		server, found := FindServer(root, ".", nil)
		if server.Run+server.Pages != c.want || found != (c.want != "") {
			t.Errorf("%v: got %+v, want %q", c.files, server, c.want)
		}
	}
}
