package redact

import "testing"

func TestHoldsCredential(t *testing.T) {
	for _, c := range []struct {
		text         string
		isCode, want bool
	}{
		{"SECRET_KEY = 'x'\r\n", true, true},
		{`{"apiToken": "abc"}`, false, true},
		{"db:\n  password: abc\n", false, true},
		{"url = 'postgres://me:abc@db/app'", true, true},
		{"-----BEGIN EC PRIVATE KEY-----", false, true},
		{"__version__ = '1.2'", true, false},
		{"token = next(tokens)\ntoken = 'NAME'", true, false},
		{"password: 'password',", true, false},
		{"password = os.environ['PASSWORD']", true, false},
		{"token: ${TOKEN}\npassword: ''", false, false},
	} {
		if got := HoldsCredential(c.text, c.isCode); got != c.want {
			t.Errorf("%q: got %t", c.text, got)
		}
	}
}
