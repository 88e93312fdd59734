package redact

import (
	"encoding/base64"
	"encoding/json"
	"io"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"
)

// A Match is where a text spells a secret, in bytes.
type Match struct {
	Offset int64 `json:"offset"`
	Length int   `json:"length"`
}

// Locate returns the first place of each different spelling of a secret in in.
func (r *Redactor) Locate(in io.Reader) (matches []Match, err error) {
	seen := map[string]bool{}
	w := &writer{redactor: r, out: io.Discard, visit: func(offset int64, spelling []byte) {
		if !seen[string(spelling)] {
			seen[string(spelling)] = true
			matches = append(matches, Match{Offset: offset, Length: len(spelling)})
		}
	}}
	if _, err := io.Copy(w, in); err != nil {
		return nil, err
	}
	err = w.Close()
	return matches, err
}

// Guessed returns the secrets that are known only through AddGuessed.
func (r *Redactor) Guessed() (secrets []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for secret, guessed := range r.guessed {
		if guessed {
			secrets = append(secrets, secret)
		}
	}
	return secrets
}

// Without returns a Redactor that knows r's present secrets, less those.
func (r *Redactor) Without(secrets ...string) *Redactor {
	r.mu.Lock()
	defer r.mu.Unlock()
	rest := New()
	for secret := range r.secrets {
		if !slices.Contains(secrets, secret) {
			rest.secrets[secret] = true
		}
	}
	return rest
}

// Readings returns the secrets that the text of a Match may stand for: itself,
// and what it decodes to. Base64 can give one that lacks its first or last byte.
func Readings(spelling string) []string {
	all := []string{spelling, strings.ReplaceAll(spelling, "\r\n", "\n"), strings.ReplaceAll(spelling, "\x00", "")}
	for _, unescape := range []func(string) (string, error){url.QueryUnescape, url.PathUnescape} {
		if text, err := unescape(spelling); err == nil {
			all = append(all, text)
		}
	}
	text := spelling
	for range 2 { // JSON inside a JSON string
		if json.Unmarshal([]byte(`"`+text+`"`), &text) == nil {
			all = append(all, text)
		}
	}
	letters := strings.NewReplacer("\n", "", "\r", "", `\n`, "", `\r`, "", "-", "+", "_", "/").Replace(spelling)
	for lead := range 3 { // as in base64Forms
		unknown := (lead*8 + 5) / 6
		padded := strings.Repeat("A", unknown) + letters
		if len(padded)%4 == 1 {
			padded = padded[:len(padded)-1]
		}
		data, err := base64.RawStdEncoding.DecodeString(padded)
		if secret := data[min((unknown*6+7)/8, len(data)):]; err == nil && utf8.Valid(secret) {
			all = append(all, string(secret))
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}
