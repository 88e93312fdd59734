// Package commitmsg makes commit messages from an agent's answer or a person's goal. It does no I/O.
package commitmsg

import (
	"slices"
	"strings"
	"unicode"

	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/base/safetext"
)

// Limit is the size of the longest message, in bytes.
const Limit = 16 << 10

const (
	subjectLength = 72      // characters
	goalLength    = 4 << 10 // bytes; a longer goal is a specification, not a message
)

var (
	openingFence = lazyregexp.New("(?i)^ {0,3}(`{3,}|~{3,})[ \t]*commit[ \t]*$")
	trailerLine  = lazyregexp.New(`^([A-Za-z0-9-]+|BREAKING CHANGE): `)
	ownTrailer   = lazyregexp.New(`(?i)^\s*landrail-[a-z-]+\s*:`)
	// attestation matches the trailers that speak for a person, or that name a change under review.
	attestation = lazyregexp.New(`(?i)^\s*([a-z-]+-by|change-id|cc)\s*:`)
	// closing matches a keyword with which a forge closes the issue that follows it.
	closing = lazyregexp.New(`(?i)\b(?:clos(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|resolv(?:e[sd]?|ing)|` +
		`implement(?:s|ed|ing)?|reopen(?:s|ed)?)(\s*:?\s*(?:issues?\s+)?\[?` +
		`(?:[\w./-]*[#!]\d|GH-\d|https?://\S+/(?:issues|pulls?|work_items)/\d))`)
	blankLines = lazyregexp.New(`\n{3,}`)
)

// Split takes the last fenced block labelled commit out of an agent's answer. The message is
// empty if there is no such block, or if it has nothing usable.
func Split(answer string) (rest, message string) {
	lines := strings.Split(strings.ReplaceAll(answer, "\r\n", "\n"), "\n")
	for start, line := range slices.Backward(lines) {
		match := openingFence().FindStringSubmatch(line)
		if match == nil {
			continue
		}
		length := blockLength(lines[start+1:], match[1])
		if length < 0 { // The answer was cut short.
			break
		}
		end := start + 1 + length
		rest = strings.TrimSpace(strings.Join(slices.Concat(lines[:start], lines[end+1:]), "\n"))
		return rest, proposal(strings.Join(lines[start+1:end], "\n"))
	}
	return answer, ""
}

// blockLength counts the lines before the closing fence, or returns -1. It passes over a labelled block inside.
func blockLength(lines []string, fence string) int {
	nested := false
	for i, line := range lines {
		switch line = strings.TrimSpace(line); {
		case !strings.HasPrefix(line, fence):
		case strings.Trim(line, fence[:1]) != "":
			nested = true
		case nested:
			nested = false
		default:
			return i
		}
	}
	return -1
}

// proposal leaves only an agent's description: nothing that speaks for someone else or acts on a forge.
func proposal(text string) string {
	if len(text) > Limit {
		return ""
	}
	lines := slices.DeleteFunc(strings.Split(Clean(text), "\n"), attestation().MatchString)
	text = closing().ReplaceAllString(strings.Join(lines, "\n"), "Refs$1")
	subject, body, _ := strings.Cut(Clean(text), "\n")
	return Clean(subject + "\n\n" + body)
}

// Clean removes control characters, landrail's own trailers and the white space that git would remove.
func Clean(text string) string {
	lines := slices.DeleteFunc(strings.Split(safetext.Text(text), "\n"), ownTrailer().MatchString)
	for i, line := range lines {
		lines[i] = strings.TrimRightFunc(line, unicode.IsSpace)
	}
	return strings.TrimSpace(blankLines().ReplaceAllString(strings.Join(lines, "\n"), "\n\n"))
}

// FromGoal makes a message of the person's goal. A first line that is too long for a subject
// ends at a sentence or a word, and the body then has all of it.
func FromGoal(goal string) string {
	goal = strings.TrimSpace(strings.TrimLeft(goal, "# \t\n"))
	subject, body, _ := strings.Cut(goal, "\n")
	if subject = strings.TrimSpace(subject); len([]rune(subject)) > subjectLength {
		subject, body = shorten(subject), goal
	}
	if len(body) > goalLength {
		body = ""
	}
	if message := Clean(subject + "\n\n" + body); message != "" {
		return message
	}
	return "Apply the accepted change"
}

func shorten(line string) string {
	head := string([]rune(line)[:subjectLength])
	if end := strings.LastIndex(head, ". "); end > len(head)/3 {
		return head[:end]
	}
	if end := strings.LastIndexFunc(head, unicode.IsSpace); end > 0 {
		return strings.TrimRight(head[:end], " \t,;:") + "…"
	}
	// There is no word to end at, as in a script that is written without spaces.
	return string([]rune(line)[:subjectLength-1]) + "…"
}

// WithTrailers ends a message with trailers and a newline. They join any trailers
// that it has, since git and Gerrit read only the last paragraph.
func WithTrailers(message string, trailers []string) string {
	if len(trailers) == 0 {
		return message + "\n"
	}
	separator := "\n\n"
	if at := strings.LastIndex(message, "\n\n"); at >= 0 && holdsTrailers(message[at+2:]) {
		separator = "\n"
	}
	return message + separator + strings.Join(trailers, "\n") + "\n"
}

func holdsTrailers(paragraph string) bool {
	if strings.Contains("\n"+paragraph, "\nSigned-off-by: ") { // Git then allows other lines among them.
		return true
	}
	for i, line := range strings.Split(paragraph, "\n") {
		continues := i > 0 && strings.TrimLeft(line, " \t") != line
		if !trailerLine().MatchString(line) && !continues {
			return false
		}
	}
	return true
}

// OneLine joins the words of text with single spaces.
func OneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
