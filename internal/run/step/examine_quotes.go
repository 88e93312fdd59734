package step

import (
	"path"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/agent"
	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/run"
)

const (
	// quoteWords is how many words in a row count as a quotation from a test.
	quoteWords = 5
	// quoteLine is the length from which a whole line of a test does, in bytes.
	quoteLine = 12

	hiddenQuote = "[hidden test]"
)

var (
	quotedWord = lazyregexp.New(`[\p{L}\p{N}_]+`)
	quotedName = lazyregexp.New(`^(?:[Tt]est_|[Tt]est\p{Lu})`)
)

// hideExam takes the examiner's tests out of a verdict's findings, which the implementer will read.
func hideExam(state run.State, verdict *agent.Verdict) {
	known := strings.Join(append([]string{state.Terms.Goal}, state.Notes...), "\n")
	hide := quoteHider(state.Exam.Files, known)
	for i := range verdict.Findings {
		finding := &verdict.Findings[i]
		finding.Message = hide(finding.Message)
		if hide(finding.Path) != finding.Path {
			finding.Path, finding.Line = "", 0
		}
	}
}

// quoteHider returns a function that replaces the files' names, the names of their tests, their lines
// and runs of their words. It leaves what is also in known, which the implementer has been told.
func quoteHider(files []run.ExamFile, known string) func(string) string {
	var literals []string
	phrases := map[string]bool{}
	for _, file := range files {
		literals = append(literals, file.Path, path.Base(file.Path))
		for line := range strings.Lines(file.Content) {
			if line = strings.TrimSpace(line); len(line) >= quoteLine {
				literals = append(literals, line)
			}
		}
		for _, word := range quotedWord().FindAllString(file.Content, -1) {
			if quotedName().MatchString(word) {
				literals = append(literals, word)
			}
		}
		eachPhrase(file.Content, func(phrase string, _, _ int) { phrases[phrase] = true })
	}
	literals = slices.DeleteFunc(literals, func(literal string) bool { return strings.Contains(known, literal) })
	eachPhrase(known, func(phrase string, _, _ int) { delete(phrases, phrase) })

	return func(text string) string {
		quoted := make([]bool, len(text))
		mark := func(from, to int) {
			for i := from; i < to; i++ {
				quoted[i] = true
			}
		}
		eachPhrase(text, func(phrase string, from, to int) {
			if phrases[phrase] {
				mark(from, to)
			}
		})
		for _, literal := range literals {
			for from := 0; ; from += len(literal) {
				at := strings.Index(text[from:], literal)
				if at < 0 {
					break
				}
				from += at
				mark(from, from+len(literal))
			}
		}
		var out strings.Builder
		for i := range len(text) {
			if !quoted[i] {
				out.WriteByte(text[i])
			} else if i == 0 || !quoted[i-1] {
				out.WriteString(hiddenQuote)
			}
		}
		return out.String()
	}
}

// eachPhrase visits every run of quoteWords words in text, without the punctuation, and gives its place.
func eachPhrase(text string, visit func(phrase string, from, to int)) {
	spans := quotedWord().FindAllStringIndex(text, -1)
	words := make([]string, len(spans))
	for i, span := range spans {
		words[i] = strings.ToLower(text[span[0]:span[1]])
		if first := i + 1 - quoteWords; first >= 0 {
			visit(strings.Join(words[first:i+1], " "), spans[first][0], span[1])
		}
	}
}
