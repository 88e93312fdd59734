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
		{`DB_PASS="hunter2"`, true, true},
		{`dbPwd: str = b"hunter2"`, true, true},
		{`DSN="host=db user=u password=hunter2"`, true, true},
		{`DSN=Server=db;Pwd=hunter2`, false, true},
		{`H={"Authorization":"Bearer abc"}`, true, true},
		{`DB=("admin","hunter2")`, true, true},
		{`define('DB_PASSWORD', 'hunter');`, true, true},
		{`<password>hunter</password>`, false, true},
		{`U="https://example.test/T0/x8Kq2LmZ9pR4sT7vW1yB3nD5"`, true, true},
		{`MAPS = "x8Kq2LmZ9pR4sT7vW1yB3nD5"`, true, true},
		{`SIGNING_KEY = "0a1b2c3d4e5f6a7b"`, true, true},
		{`commit = "0a1b2c3d4e5f6a7b8c9d0a1b2c3d4e5f6a7b8c9d"`, true, false},
		{`name = "ListObjectsV2RequestPaginator"; bypass = "yes"; key = "name"`, true, false},
		{`{"author": "A", "jsonwebtoken": "^9.0.0", "auth": true}`, false, false},
		{`h = {"Authorization": f"Bearer {token}"}; u = "/a?token=%s"`, true, false},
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
