package settingsfile

import (
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/lazyregexp"
)

var (
	attribute = lazyregexp.New(`=\s*(?:"([^"]*)"|'([^']*)')`)
	mavenRoot = lazyregexp.New(`<settings(Security)?[\s>]`)
)

// parseMaven finds nothing in another file of that name, such as an Android resource.
func parseMaven(text string) ([]field, bool) {
	if !mavenRoot().MatchString(text) {
		return nil, true
	}
	fields, ok := parseXML(text)
	for i, f := range fields {
		isHeader := slices.Contains(f.key, "httpHeaders") && f.key[len(f.key)-1] == "value"
		fields[i].secret = isHeader || slices.Contains(f.key, "master")
	}
	return fields, ok
}

// parseNuGet names each value for the key beside it, as in <add key="Password" value="x" />.
func parseNuGet(text string) ([]field, bool) {
	fields, ok := parseXML(text)
	var values []field
	var name string
	for _, f := range fields {
		if len(f.key) > 0 && f.key[len(f.key)-1] == "key" {
			name = f.value
			continue
		}
		if len(f.key) > 0 && f.key[len(f.key)-1] == "value" {
			f.key, name = append(slices.Clip(f.key), name), ""
		}
		values = append(values, f)
	}
	return values, ok
}

func parseXML(text string) (fields []field, ok bool) {
	decoder := xml.NewDecoder(strings.NewReader(text))
	decoder.CharsetReader = func(_ string, in io.Reader) (io.Reader, error) { return in, nil } // places are in bytes
	var key []string
	for {
		start := int(decoder.InputOffset())
		next, err := decoder.Token()
		if err != nil {
			return fields, errors.Is(err, io.EOF)
		}
		end := int(decoder.InputOffset())
		switch token := next.(type) {
		case xml.StartElement:
			key = append(slices.Clip(key), token.Name.Local)
			places := attribute().FindAllStringSubmatchIndex(text[start:end], -1)
			if len(places) != len(token.Attr) {
				return nil, false
			}
			first := len(fields)
			for i, attr := range token.Attr {
				f := field{
					key: append(slices.Clip(key), attr.Name.Local), value: attr.Value,
					start: start + max(places[i][2], places[i][4]), end: start + max(places[i][3], places[i][5]),
				}
				if attr.Name.Local == "key" { // it names the others, wherever it stands
					fields = slices.Insert(fields, first, f)
				} else {
					fields = append(fields, f)
				}
			}
		case xml.EndElement:
			key = key[:len(key)-1]
		case xml.CharData:
			fields = append(
				fields,
				field{key: append([]string{""}, key...), value: string(token), start: start, end: end},
			)
		case xml.Comment:
			fields = append(fields, comment(text, start+len("<!--"), end-len("-->")))
		case xml.Directive: // an entity could spell a value from elsewhere
			return nil, false
		}
	}
}
