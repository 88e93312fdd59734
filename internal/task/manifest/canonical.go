package manifest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
)

// Canonical is v's JSON in agentcli's canonical form, json-sort-v1: what
// ECMAScript prints once the keys are sorted. It is not RFC 8785.
func Canonical(v any) ([]byte, error) {
	var value any
	if err := recode(v, &value); err != nil {
		return nil, err
	}
	return appendCanonical(nil, value), nil
}

func recode(from, to any) error {
	data, err := json.Marshal(from)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, to)
}

func appendCanonical(out []byte, value any) []byte {
	switch value := value.(type) {
	case node:
		out = append(out, '{')
		for i, key := range slices.SortedFunc(maps.Keys(value), compareKeys) {
			if i > 0 {
				out = append(out, ',')
			}
			out = appendCanonical(append(appendString(out, key), ':'), value[key])
		}
		return append(out, '}')
	case []any:
		out = append(out, '[')
		for i, item := range value {
			if i > 0 {
				out = append(out, ',')
			}
			out = appendCanonical(out, item)
		}
		return append(out, ']')
	case string:
		return appendString(out, value)
	case bool:
		return strconv.AppendBool(out, value)
	case float64:
		if value == 0 { // Go prints numbers as ECMAScript does, but for -0
			return append(out, '0')
		}
		number, _ := json.Marshal(value) // parsers give only finite numbers
		return append(out, number...)
	}
	return append(out, "null"...)
}

func appendString(out []byte, s string) []byte {
	const escaped, letters = "\"\\\b\f\n\r\t", `"\bfnrt`
	out = append(out, '"')
	for _, b := range []byte(s) {
		if i := strings.IndexByte(escaped, b); i >= 0 {
			out = append(out, '\\', letters[i])
		} else if b < ' ' {
			out = fmt.Appendf(out, `\u%04x`, b)
		} else {
			out = append(out, b)
		}
	}
	return append(out, '"')
}

// compareKeys puts array indices first, as an ECMAScript object does, and the rest by UTF-16 code unit.
func compareKeys(a, b string) int {
	return cmp.Or(
		cmp.Compare(arrayIndex(a), arrayIndex(b)),
		slices.Compare(utf16.Encode([]rune(a)), utf16.Encode([]rune(b))),
	)
}

// arrayIndex is MaxUint32, which is no index, for any other key.
func arrayIndex(key string) uint64 {
	if n, err := strconv.ParseUint(key, 10, 32); err == nil && strconv.FormatUint(n, 10) == key {
		return n
	}
	return math.MaxUint32
}
