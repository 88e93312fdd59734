package settingsfile

import (
	"slices"
	"strings"
)

// lines splits text after each line feed.
func lines(text string) []string { return slices.Collect(strings.Lines(text)) }

// content returns a line without its ending, and without the mark that may begin a file.
func content(line string) string {
	return strings.TrimRight(strings.TrimPrefix(line, byteOrderMark), "\r\n")
}

// bare returns a line without what an editor may change unasked.
func bare(line string) string {
	return strings.TrimRight(content(line), " \t")
}

func sameLine(a, b string) bool { return bare(a) == bare(b) }

// Restore returns edited, which was made from what Scrub gave for original, with
// the credentials back in their lines. It reports false if the edit has removed,
// changed or repeated such a line, or has put it under another key.
func Restore(name, original, edited string) (merged string, ok bool) {
	shown, ok := Scrub(name, original)
	if !ok {
		return "", false
	}
	// The lines of the original by how they were shown. An unchanged line can look like a changed one.
	sources, hiding := map[string][]string{}, map[string]bool{}
	originals := lines(original)
	for i, line := range lines(shown) {
		sources[bare(line)] = append(sources[bare(line)], content(originals[i]))
		hiding[bare(line)] = hiding[bare(line)] || line != originals[i]
	}
	var out strings.Builder
	for _, line := range lines(edited) {
		if text := bare(line); hiding[text] {
			if len(sources[text]) == 0 {
				return "", false
			}
			line, sources[text] = strings.Replace(line, content(line), sources[text][0], 1), sources[text][1:]
		}
		out.WriteString(line)
	}
	for text, hides := range hiding {
		if hides && len(sources[text]) > 0 {
			return "", false
		}
	}
	merged = out.String()
	// The next reader must find the credentials again, and see all else as it was written.
	if _, next := Compare(name, original, merged); !slices.EqualFunc(lines(next), lines(edited), sameLine) {
		return "", false
	}
	now := credentials(name, merged)
	for _, credential := range credentials(name, original) {
		if !slices.Contains(now, credential) {
			return "", false
		}
	}
	return merged, true
}

// credentials lists the values that hold one, each with its whole key.
func credentials(name, text string) (found []string) {
	fields, _ := parserFor(name)(strings.TrimPrefix(text, byteOrderMark)) // Scrub has read it
	for _, f := range fields {
		if len(f.key) > 0 && f.withoutCredentials() != f.value {
			found = append(found, strings.Join(append(slices.Clip(f.key), f.value), "\x00"))
		}
	}
	return found
}

// Compare returns two versions of a file as a diff may show them. The credentials of
// before are gone from both, as is any other value of the same settings. All else
// that after adds stays, since a person must see what they accept.
func Compare(name, before, after string) (shownBefore, shownAfter string) {
	shownBefore, ok := Scrub(name, before)
	if ok && shownBefore == before {
		return before, after
	}
	if !ok {
		shownBefore = "landrail cannot read this file, and hides it in case it holds a credential.\n"
	}
	scrubbed, afterOK := Scrub(name, after)
	switch {
	case !afterOK:
		return shownBefore, "landrail cannot read this version, and hides it in case it holds a credential.\n"
	case !ok:
		return shownBefore, scrubbed
	}
	originals, changed := lines(before), lines(after)
	kept, hidden, replaced := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, line := range changed {
		kept[bare(line)] = true
	}
	for i, line := range lines(shownBefore) {
		if original := bare(originals[i]); line != originals[i] {
			hidden[original] = true
			replaced[bare(line)] = replaced[bare(line)] || !kept[original] || !strings.Contains(line, removedComment)
		}
	}
	for i, line := range lines(scrubbed) {
		if hidden[bare(changed[i])] || replaced[bare(line)] {
			changed[i] = line
		}
	}
	return shownBefore, strings.Join(changed, "")
}
