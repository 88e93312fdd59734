package testfiles

import "github.com/landrail/landrail/internal/base/lazyregexp"

var (
	// judges matches a line that can fail a test, or that calls a helper which is named as if it could.
	judges = lazyregexp.New(`(?i)assert|expect|require\.|should|check|verify|must|raises|\bt\.(?:Fail|Error|Fatal)`)
	// judgesLittle matches the assertions that nearly any result satisfies.
	judgesLittle = lazyregexp.New(`assertIsNotNone|assertNotNull|toBeDefined|is not None$|` +
		`(?i:assert\w*(?:\.ok)?!?[( ](?:true|1)\)*;?$)|(?:\bor True|\|\| true)\b`)
	// givesUp matches a line that leaves a test with no result, or that catches a failed assertion.
	givesUp = lazyregexp.New(`^(?:if\W+(?i:true|1)\W+)?return;?(?: ?\})?$|^if\W+(?i:false|0)\W*$|` +
		`^except(?: \(?(?:AssertionError|(?:Base)?Exception)\b.*)?:|\bcatch ?(?:\(\w*\))? ?\{ ?\}|suppress\(AssertionError`)
)

// disarms reports whether a test that is on both sides has fewer real assertions than before, or has gained
// a way to give up ahead of an old line. An assertion that moved elsewhere in the change is not lost.
func disarms(before, after []string, gained map[string]int) bool {
	asserts := func(l ownedLine) bool {
		return judges().MatchString(l.text) && !judgesLittle().MatchString(l.text) && !l.neutral()
	}
	left, balance, lost := map[ownedLine]int{}, map[string]int{}, map[string]bool{}
	for _, line := range owned(before) {
		left[line]++
		if asserts(line) {
			balance[line.owner]--
			lost[line.owner] = lost[line.owner] || gained[line.text] < 0
		}
	}
	stays, gaveUp := map[string]bool{}, map[string]bool{}
	previous := "" // A way out that follows a new assertion only ends a test that has failed.
	for _, line := range owned(after) {
		if line.owner == "" {
			continue
		}
		stays[line.owner] = true
		isOld := left[line] > 0
		left[line]--
		if asserts(line) {
			balance[line.owner]++
			if isOld && gaveUp[line.owner] {
				return true
			}
		}
		if _, asserted := lost[line.owner]; asserted && !isOld && givesUp().MatchString(line.text) {
			if swallows().MatchString(line.text) {
				return true
			}
			gaveUp[line.owner] = gaveUp[line.owner] || !judges().MatchString(previous)
		}
		if previous = line.text; isOld {
			previous = ""
		}
	}
	for owner := range stays {
		if lost[owner] && balance[owner] < 0 {
			return true
		}
	}
	return false
}

// swallows matches those lines of givesUp that act on the code above them.
var swallows = lazyregexp.New(`^except\b|\bcatch\b`)
