package settingsfile

import (
	"regexp"
	"strings"

	"github.com/landrail/landrail/internal/base/lazyregexp"
)

// This file reads the formats that have one setting to a line. Each expression has a key and a value.
var (
	line = lazyregexp.New(`[^\r\n]+`)
	// An indented line goes on with the value above it, and in Java a backslash carries a line over.
	iniLine      = lazyregexp.New(`[^\r\n]+(?:[\r\n]+[ \t]+[^\r\n]*)*`)
	propertyLine = lazyregexp.New(`[ \t\f]*[#!][^\r\n]*|(?:\\\r\n|\\(?s:.)|[^\r\n])+`)

	npmSetting      = lazyregexp.New(`^\s*([^=]*?)\s*=\s*(.*?)\s*$`)
	yarnSetting     = lazyregexp.New(`^\s*("[^"]*"|[^\s"=]+?)(?::?\s+|=)(.*?)\s*$`)
	iniSetting      = lazyregexp.New(`^\s*([\w.-]+)[ \t]*[=:][ \t]*((?s:.*?))\s*$`)
	propertySetting = lazyregexp.New(`^\s*((?:\\.|[^\s=:\\])+)(?:[ \t]*[=:]|[ \t])[ \t]*((?s:.*?))\s*$`)

	// A line with no value is a heading or a switch.
	bareLine      = lazyregexp.New(`^\s*(\[[\w .-]*\]|[a-z][a-z.-]*:?)?\s*$`)
	commentStart  = lazyregexp.New(`^\s*[#;!]+`)
	trailingNote  = lazyregexp.New(`\s[#;]`)
	indentedStart = lazyregexp.New(`^[ \t]*(\[|[#;]|[\w.-]+[ \t]*(=|:\s))`)
)

func parseNpmrc(text string) ([]field, bool) {
	return parseLines(text, line().FindAllStringIndex(text, -1), npmSetting())
}

func parseYarnrc(text string) ([]field, bool) {
	return parseLines(text, line().FindAllStringIndex(text, -1), yarnSetting())
}

func parseProperties(text string) ([]field, bool) {
	return parseLines(text, propertyLine().FindAllStringIndex(text, -1), propertySetting())
}

func parseINI(text string) ([]field, bool) {
	var spans [][]int
	for _, block := range iniLine().FindAllStringIndex(text, -1) {
		// People also indent whole settings, so a line that looks like one begins anew.
		for i, at := range line().FindAllStringIndex(text[block[0]:block[1]], -1) {
			start, end := block[0]+at[0], block[0]+at[1]
			if i == 0 || indentedStart().MatchString(text[start:end]) {
				spans = append(spans, []int{start, end})
			}
			spans[len(spans)-1][1] = end
		}
	}
	return parseLines(text, spans, iniSetting())
}

// parseLines takes a line that it does not understand for a credential.
func parseLines(text string, spans [][]int, setting *regexp.Regexp) (fields []field, ok bool) {
	for _, span := range spans {
		start, end := span[0], span[1]
		if mark := commentStart().FindString(text[start:end]); mark != "" {
			fields = append(fields, comment(text, start+len(mark), end))
			continue
		}
		at := setting.FindStringSubmatchIndex(text[start:end])
		if at == nil {
			if !bareLine().MatchString(text[start:end]) {
				fields = append(
					fields,
					field{key: []string{""}, value: text[start:end], start: start, end: end, secret: true},
				)
			}
			continue
		}
		// npm puts the registry before the name, as in //host/:_authToken.
		name := strings.Trim(text[start+at[2]:start+at[3]], `"'`)
		f := field{key: []string{name[strings.LastIndexByte(name, ':')+1:]}, start: start + at[4], end: start + at[5]}
		if note := trailingNote().FindStringIndex(text[f.start:f.end]); note != nil && !namesSecret(f.key[0]) {
			rest := comment(text, f.start+note[1], f.end)
			fields, f.end = append(fields, rest), f.start+note[0]
		}
		if written := text[f.start:f.end]; len(written) > 1 && isQuote(written[0]) &&
			written[len(written)-1] == written[0] {
			f.start, f.end = f.start+1, f.end-1
		}
		f.value = text[f.start:f.end]
		fields = append(fields, f)
	}
	return fields, true
}

func isQuote(c byte) bool { return c == '"' || c == '\'' }

func comment(text string, start, end int) field {
	return field{value: text[start:end], start: start, end: end, empty: removedComment}
}
