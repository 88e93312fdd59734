package redact

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

const alphanumerics = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"

// unescapedInURLs lists what the common encoders leave alone: those of a query
// in RFC 3986, Python, JavaScript, an HTML form, and Go's of a path segment.
var unescapedInURLs = []string{"-_.~", "-_.~/", "-_.~!*'()", "-_.*", "-_.~$&+:=@"}

// forms returns the spellings of secret that are looked for.
func forms(secret string) []string {
	all := slices.Concat([]string{secret}, base64Forms(secret), urlForms(secret), jsonForms(secret))
	if strings.Contains(secret, "\n") { // as a terminal prints it, and as a diff does
		for _, lineBreak := range []string{"\r\n", "\n+", "\n-", "\n ", "\r\n+", "\r\n-", "\r\n "} {
			all = append(all, strings.ReplaceAll(secret, "\n", lineBreak))
		}
	}
	if asciiOnly(secret) == secret { // in UTF-16, of either byte order
		all = append(all, strings.Join(strings.Split(secret, ""), "\x00"))
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// base64Forms returns, for each place that secret can have in a group of three
// bytes, the characters that depend on nothing around it.
func base64Forms(secret string) (all []string) {
	for lead := range 3 {
		data := append(make([]byte, lead), secret...)
		for _, alphabet := range []*base64.Encoding{base64.StdEncoding, base64.URLEncoding} {
			all = append(all, alphabet.EncodeToString(data)[(lead*8+5)/6:len(data)*8/6])
		}
	}
	return all
}

func urlForms(secret string) (all []string) {
	for _, digits := range []string{"0123456789ABCDEF", "0123456789abcdef"} {
		for _, unescaped := range unescapedInURLs {
			unescaped += alphanumerics
			var form []byte
			for _, c := range []byte(secret) {
				if strings.IndexByte(unescaped, c) >= 0 {
					form = append(form, c)
				} else {
					form = append(form, '%', digits[c>>4], digits[c&15])
				}
			}
			all = append(all, string(form), strings.ReplaceAll(string(form), "%20", "+"))
		}
	}
	return all
}

// jsonForms covers encoders that escape HTML, slashes or everything beyond
// ASCII, and JSON inside a JSON string.
func jsonForms(secret string) (all []string) {
	for _, html := range []bool{false, true} {
		quoted := jsonEscape(secret, html)
		for _, form := range []string{quoted, asciiOnly(quoted)} {
			all = append(all, form, strings.ReplaceAll(form, "/", `\/`), jsonEscape(form, html))
		}
	}
	return all
}

func jsonEscape(s string, html bool) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(html)
	_ = encoder.Encode(s) // every string has an encoding
	return out.String()[len(`"`) : out.Len()-len("\"\n")]
}

func asciiOnly(s string) string {
	var out []byte
	for _, unit := range utf16.Encode([]rune(s)) {
		if unit < utf8.RuneSelf {
			out = append(out, byte(unit))
		} else {
			out = fmt.Appendf(out, `\u%04x`, unit)
		}
	}
	return string(out)
}
