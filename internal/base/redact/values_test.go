package redact

import (
	"strings"
	"testing"
)

func TestLinesFindsValuesInAnyLayout(t *testing.T) {
	t.Parallel()
	for file, printed := range map[string]string{
		`{"a":{"k":"kiwi and melon"},"b":1}`:           "kiwi and melon",
		`{"a":"{\"k\":\"kiwi and melon\"}"}`:           "kiwi and melon",
		`{"k":"first line here\nsecond line here"}`:    "second line here",
		"a: {k: kiwiandmelons, b: 1}":                  "kiwiandmelons",
		"a:\r\n  - kiwi and melon # why\r\n":           "kiwi and melon",
		"a = { k = 'kiwi and melon', b = 1 }":          "kiwi and melon",
		"<a><k>kiwi and melon</k></a>":                 "kiwi and melon",
		"export U=postgres://u:figs%40password@db/x":   "figs@password",
		"U=postgres://u:figsword@db/x":                 "figsword",
		`DSN="host=db password=figsword user=u"`:       "figsword",
		"T=kiwiandmelons # why":                        "kiwiandmelons",
		"DB_PASSWORD=plumpw1":                          "'plumpw1'",
		`{"user":"u","password":"plum pw1"}`:           "plum pw1",
		"machine db login u password kiwi0123456789 x": "kiwi0123456789",
	} {
		if got := New(Lines([]byte(file))...).String("got " + printed + "."); got != "got "+Mask+"." {
			t.Errorf("%s: %s", file, got)
		}
	}
}

func TestLinesLeavesOrdinaryWords(t *testing.T) {
	t.Parallel()
	const printed = "postgres: wrong password for localhost in connection_timeout"
	file := []string{"DB_PASSWORD=password", "U=postgres://u:postgres@localhost/x", `{"connection_timeout": 5}`}
	if got := New(Lines([]byte(strings.Join(file, "\n")))...).String(printed); got != printed {
		t.Error(got)
	}
}
