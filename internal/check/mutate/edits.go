package mutate

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/landrail/landrail/internal/base/lazyregexp"
)

// An edit replaces a range of bytes.
type edit struct {
	start, end int
	with       string
	kind       kind
}

// A kind is a way to break a line. An earlier one is surer to change what the program does.
type kind int

const (
	comparison kind = iota
	logic
	condition
	arithmetic
	constant
	returned
	dropped
	literal
	loop
	assigned
)

// A swap replaces the first group of a pattern by its opposite.
type swap struct {
	kind    kind
	pattern func() *regexp.Regexp
}

// A comparison is negated and not shifted, because < and <= often do the same for every possible input.
var opposites = map[string]string{
	"==":     "!=",
	"!=":     "==",
	"===":    "!==",
	"!==":    "===",
	"<":      ">=",
	">=":     "<",
	">":      "<=",
	"<=":     ">",
	"is not": "is",
	"is":     "is not",
	"not in": "in",
	"&&":     "||",
	"||":     "&&",
	"and":    "or",
	"or":     "and",
	"+":      "-",
	"-":      "+",
	"*":      "/",
	"/":      "*",
	"//":     "*",
	"%":      "*",
	"+=":     "-=",
	"-=":     "+=",
	"*=":     "/=",
	"++":     "--",
	"--":     "++",
	"true":   "false",
	"false":  "true",
	"True":   "False",
	"False":  "True",
	"not ":   "",
	"!":      "",
	"min":    "max",
	"max":    "min",
	"-eq":    "-ne",
	"-ne":    "-eq",
	"-lt":    "-ge",
	"-ge":    "-lt",
	"-gt":    "-le",
	"-le":    "-gt",
	"-z":     "-n",
	"-n":     "-z",
	"=":      "!=",
}

var (
	// Without spaces around them, these signs may be generics, pointers or arrows. Next to a string, + joins text.
	commonSwaps = []swap{
		{comparison, lazyregexp.New(`[\w\s)\]"](===|!==|==|!=)[^=~]`)},
		{comparison, lazyregexp.New(`[\w)\]"] (<=|>=|<|>) `)},
		{logic, lazyregexp.New(`[\w)\]"] (&&|\|\|)(?: |$)`)},
		{arithmetic, lazyregexp.New(`[\w)\]] (\+=|-=|\*=|//|[-+*/%]) [\w(]`)},
		{arithmetic, lazyregexp.New(`(?:\b[a-zA-Z_]\w*|[)\]])([-+/%])[\w(]`)},
		{arithmetic, lazyregexp.New(`^\s*[\w.\[\]]+(\+\+|--);?\s*$`)},
		{arithmetic, lazyregexp.New(`(?:return|=) (?:Math\.)?(min|max)\(`)},
		{constant, lazyregexp.New(`\b(true|false|True|False)\b`)},
	}
	bangSwaps = append(slices.Clip(commonSwaps), swap{condition, lazyregexp.New(`[ (](!)[\w(]`)})
	wordSwaps = append(slices.Clip(commonSwaps),
		swap{comparison, lazyregexp.New(` (is not|is|not in) `)},
		swap{logic, lazyregexp.New(` (and|or) `)},
		swap{condition, lazyregexp.New(`(?:return |if |while |= |\()(not )`)},
	)
	shellSwaps = []swap{
		{comparison, lazyregexp.New(`(?:\[|\btest) (?:[^\]]* )?(-eq|-ne|-lt|-le|-gt|-ge|-z|-n|==|!=|=) `)},
		{logic, lazyregexp.New(`\] (&&|\|\|) `)},
		{arithmetic, lazyregexp.New(`\(\([^)]*?\w ?([-+*/%]) ?[\w$]`)},
	}

	number      = lazyregexp.New(`(?:^|[^\w.$"])(0|[1-9]\d{0,14})(?:\.\d+)?(?:[^\w.]|$)`)
	shellNumber = lazyregexp.New(`(?:\b(?:exit|return) |\w=)(0|[1-9]\d{0,14})(?:[\s;]|$)`)
	tuning      = lazyregexp.New(
		`(?i)\bmake\(|capacity|reserve\(|\.grow\(|timeout|buf(fer)?_?size|sleep|delay|interval`,
	)
	message     = lazyregexp.New(`(?i)error|exception|\b(raise|throw|panic|expect|require|help|usage|description)\b`)
	valueString = lazyregexp.New(`(?:\breturn|\becho|\bprintf|[^=!<>]=>?|^)\s*f?(""+)`)

	bareIf    = lazyregexp.New(`^\s*(?:\} else )?if ([^;={]+) \{\s*$`)
	bracketIf = lazyregexp.New(`^\s*(?:\}? ?else )?if ?\(([^;={]+)\)(?: ?\{\s*$|\s*$| return\b)`)
	pythonIf  = lazyregexp.New(`^\s*(?:el)?if ([^:]+):\s*$`)
	rubyIf    = lazyregexp.New(`\b(?:if|unless|elsif) ([^;]+?)\s*$`)
	shellIf   = lazyregexp.New(`^\s*(?:el)?if ([^!;][^;]*); then`)

	returnedValue = lazyregexp.New(`^\s*return ([^;]*[\w)\]}"]);?\s*$`)
	returnedError = lazyregexp.New(`^\s*return (?:.*, )?(err|(?:fmt\.Errorf|errors\.New)\(.*\))\s*$`)
	call          = lazyregexp.New(
		`^\s*((?:await )?[\w$]+(?:(?:\.|->|::)\w+)*\(.*\);?|[\w$]+(?:(?:\.|->)\w+|\[\w+\])+ = .*[\w)\]";])\s*$`,
	)
	// A loop in braces is left at once. Python's goes without its last item.
	bracedLoop = lazyregexp.New(`^\s*(?:for|foreach|while)\b.*\{()\s*$`)
	pythonLoop = lazyregexp.New(`^\s*for [^:]+? in (.+):\s*$`)
	raised     = lazyregexp.New(`^\s*((?:raise|throw) .*[\w)\]";]|panic!?\(.*\);?)\s*$`)
	assignment = lazyregexp.New(`^\s*(?:(?:const|let|var) )?[\w$@]+ = ([^;]*[\w)\]}]);?\s*$`)

	shellCall = lazyregexp.New(`^\s*((?:echo|printf|cp|mv|rm|mkdir|touch|ln|cd|export|shift) [^;|&\\<]*?)\s*$`)
	notACall  = lazyregexp.New(
		`^\s*(?:if|for|while|switch|return|super|catch|with|elif|not|func|function)\b|(?i:lock|close|flush|free)\(`,
	)
)

// A dialect says how the lines of a language are broken.
type dialect struct {
	swaps                        []swap
	number, ifLine, result, call func() *regexp.Regexp
	// negated is a condition's opposite, with X for the condition.
	negated string
	// nothing takes the place of a result, and noStatement that of a dropped statement.
	nothing, noStatement string
	// semicolons means that a line without one at its end is no whole statement.
	semicolons bool
}

var (
	cLike = dialect{
		swaps:       bangSwaps,
		number:      number,
		ifLine:      bracketIf,
		negated:     "!(X)",
		call:        call,
		noStatement: ";",
		semicolons:  true,
		result:      returnedValue,
		nothing:     "0",
	}
	objectLike = dialect{
		swaps: bangSwaps, number: number, ifLine: bracketIf, negated: "!(X)", call: call, noStatement: ";",
		result: returnedValue, nothing: "null",
	}
	// dialects has the languages by the names that package source gives them.
	dialects = map[string]dialect{
		"c":          cLike,
		"java":       objectLike,
		"csharp":     objectLike,
		"kotlin":     objectLike,
		"scala":      objectLike,
		"dart":       objectLike,
		"php":        objectLike,
		"javascript": objectLike,
		"go": {
			swaps: bangSwaps, number: number, ifLine: bareIf, negated: "!(X)", call: call,
			result: returnedError, nothing: "nil",
		},
		"rust":  {swaps: bangSwaps, number: number, ifLine: bareIf, negated: "!(X)", call: call, semicolons: true},
		"swift": {swaps: bangSwaps, number: number, ifLine: bareIf, negated: "!(X)", call: call},
		"python": {
			swaps: wordSwaps, number: number, ifLine: pythonIf, negated: "not (X)", call: call, noStatement: "pass",
			result: returnedValue, nothing: "None",
		},
		"ruby": {
			swaps: bangSwaps, number: number, ifLine: rubyIf, negated: "!(X)", call: call, noStatement: "nil",
			result: returnedValue, nothing: "nil",
		},
		"shell": {
			swaps:       shellSwaps,
			number:      shellNumber,
			ifLine:      shellIf,
			negated:     "! X",
			call:        shellCall,
			noStatement: ":",
		},
	}
)

// edits returns the ways to break the line, best first. Their offsets count from the line's start.
func (l line) edits(d dialect) (edits []edit) {
	add := func(k kind, pattern func() *regexp.Regexp, replace func(old string) string) {
		if pattern == nil {
			return
		}
		if at := pattern().FindStringSubmatchIndex(l.code); at != nil && balanced(l.code[at[2]:at[3]]) {
			edits = append(edits, edit{start: at[2], end: at[3], with: replace(l.text[at[2]:at[3]]), kind: k})
		}
	}
	for _, s := range d.swaps {
		add(s.kind, s.pattern, func(old string) string { return opposites[old] })
	}
	if !slices.ContainsFunc(edits, func(e edit) bool { return e.kind <= condition }) {
		add(condition, d.ifLine, func(old string) string { return strings.Replace(d.negated, "X", old, 1) })
	}
	if !tuning().MatchString(l.code) {
		add(constant, d.number, successor)
	}
	add(returned, d.result, func(string) string { return d.nothing })
	if l.stub() && strings.TrimSpace(l.code) == "pass" {
		start := strings.Index(l.code, "pass")
		edits = append(edits, edit{start: start, end: start + len("pass"), with: "return 1", kind: returned})
	}
	whole := !d.semicolons || strings.HasSuffix(strings.TrimSpace(l.code), ";")
	if whole && !l.continues && !l.opens && !notACall().MatchString(l.code) {
		add(dropped, d.call, func(string) string { return d.noStatement })
		add(dropped, raised, func(string) string { return d.noStatement })
	}
	add(loop, bracedLoop, func(string) string { return " break;" })
	add(loop, pythonLoop, func(items string) string { return "[*" + items + "][:-1]" })
	if !l.continues && !message().MatchString(l.code) {
		add(literal, valueString, longer)
	}
	if len(edits) == 0 && d.nothing != "" && !l.continues && !tuning().MatchString(l.code) {
		add(assigned, assignment, func(string) string { return d.nothing })
	}
	slices.SortStableFunc(edits, func(a, b edit) int { return int(a.kind - b.kind) })
	return edits
}

func successor(digits string) string {
	n, _ := strconv.ParseInt(digits, 10, 64) // the patterns allow only digits that fit
	return strconv.FormatInt(n+1, 10)
}

// longer adds to a plain string. It leaves alone a character, a pattern or a string of several lines.
func longer(quoted string) string {
	quote := quoted[:1]
	plain := strings.ContainsAny(quote, "\"'`") && strings.HasSuffix(quoted, quote) && strings.Count(quoted, quote) == 2
	if !plain || quote == "'" && len(quoted) == len("'c'") {
		return quoted
	}
	return quote + "XX" + quoted[1:]
}

// balanced reports whether code closes just the brackets that it opens.
func balanced(code string) bool {
	depth := 0
	for _, c := range code {
		switch c {
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			if depth--; depth < 0 {
				return false
			}
		}
	}
	return depth == 0
}
