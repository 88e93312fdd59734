package forge

import "github.com/landrail/landrail/internal/base/lazyregexp"

// joiner is the word joiner, which shows as nothing, and which no forge takes for a part of a name or a keyword.
const joiner = "\u2060"

var (
	// An @ after a letter or a digit is part of an address or a version, and mentions nobody.
	mention = lazyregexp.New(`(?i)((?:^|[^a-z0-9])@|&commat;|&#0*64;|&#x0*40;)([\pL\pN_.&\\<*\[-])`)
	// A closing keyword counts when a reference follows it, with nothing between but punctuation or "issue".
	closing = lazyregexp.New(`(?i)(c)((?:los(?:e[sd]?|ing))` + reference + `)|` +
		`(f)((?:ix(?:e[sd]|ing)?)` + reference + `)|` +
		`(r)((?:esolv(?:e[sd]?|ing)|eopen(?:s|ed)?)` + reference + `)|` +
		`(i)((?:mplement(?:s|ed|ing)?)` + reference + `)`)
	quickAction = lazyregexp.New(`(?im)((?:^|\r)[ \t]*)(/[a-z_])`)
)

const reference = `[^\pL\pN]*(?:issues?[^\pL\pN]*)?(?:[\w./-]*[#!]\d|&\w*#?\w+;\d|https?://|gh-\d|(?-i:[A-Z][A-Z0-9_]+)-\d)`

// Inert returns text that reads the same, but that makes a forge do nothing: it mentions nobody, closes no issue
// and runs none of GitLab's quick actions. Code spans get no exemption, since forges disagree on where they end.
func Inert(text string) string {
	for {
		// One match can hide the start of the next, as in "@.@b", so repeat until nothing is left.
		next := mention().ReplaceAllString(text, "${1}"+joiner+"${2}")
		next = closing().ReplaceAllString(next, "${1}${3}${5}${7}"+joiner+"${2}${4}${6}${8}")
		next = quickAction().ReplaceAllString(next, "${1}"+joiner+"${2}")
		if next == text {
			return text
		}
		text = next
	}
}
