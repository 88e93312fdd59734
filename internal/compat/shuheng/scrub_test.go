package shuheng

import (
	"strings"
	"testing"
)

func TestScrub(t *testing.T) {
	paths := newScrubber("/srv/my repo", []string{"/Users/a b", "/数据/家"})
	for text, want := range map[string]string{
		"See /srv/my repo/src/a.go:12.":       "See src/a.go:12.",
		"[a.go](/srv/my repo/a.go)":           "[a.go](a.go)",
		"in /srv/my repo":                     "in .",
		"/srv/my repo2/a /srv/my repo/../b":   "[path] [path]",
		"/srv/my repo/~/x":                    "[path]",
		"read /Users/a b/.ssh/id_rsa, ~/x":    "read [path], [path]",
		"PATH=/usr/bin:/opt/bin cc -I/opt/h":  "PATH=[path]:[path] cc -I[path]",
		"file:///etc/hosts `/etc/a` **/etc**": "file:[path] `[path]` **[path]**",
		`"a\n/etc/hosts"`:                     `"a\n[path]"`,
		"/e\x1b[0mtc/hosts \x1b[1m/etc":       "[path] [path]",
		"--- a/Users/a b/notes/x":             "--- a[path]",
		"文件/etc/hosts。在/数据/家/x":               "文件[path]。在[path]",
	} {
		if got := paths.scrub(text); got != want {
			t.Errorf("scrub(%q) = %q, want %q", text, got, want)
		}
	}
	for _, text := range []string{
		"src/a.go ./b ../c and/or 1/2 a / b", "https://example.com/a/b http://localhost:80/a", "<b>x</b> <br/>", "$(pwd)/a ${X}/b", "输入/输出",
	} {
		if got := paths.scrub(text); got != text {
			t.Errorf("scrub(%q) = %q, want it unchanged", text, got)
		}
	}
}

// Whatever surrounds them, the user's folders go, and so does any path that starts a word.
func FuzzScrub(f *testing.F) {
	f.Add("see", ".")
	f.Add("https://example.com", "/a")
	f.Add("\x1b[", "\xff")
	f.Add("/srv/repo/", "</a>")
	paths := newScrubber("/srv/repo", []string{"/home/user"})
	f.Fuzz(func(t *testing.T, before, after string) {
		if strings.Contains(before+after, "secret") {
			return
		}
		for gone, path := range map[string]string{"/home/user": "/home/user/a", "/srv/repo": "/srv/repo/a", "secret": "\n/etc/secret "} {
			if got := paths.scrub(before + path + after); strings.Contains(got, gone) {
				t.Errorf("scrub(%q) = %q", before+path+after, got)
			}
		}
	})
}
