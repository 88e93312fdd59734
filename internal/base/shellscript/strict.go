package shellscript

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Strict returns text for `/bin/sh -c` that does what text does, but fails when
// any command in it fails: in a list, a pipeline, a command substitution, or a
// job that is waited for. A producer that SIGPIPE ended has not failed, and
// neither has a command whose status the text asks about or that follows
// `set +e`. The error says where text cannot be parsed.
//
// `set -e` would not do: it passes over `! a`, the a of `a && b`, and all that
// a function does there, and dash has no pipefail. So Strict inserts calls of
// small shell functions. It moves nothing, and a single command stays as it is.
func Strict(text string) (string, error) {
	text = normalize(text)
	file, err := parse(text)
	if err != nil {
		return "", err
	}
	r := newRewriter(text, file)
	if len(r.descriptors) < 2 {
		return "", errors.New("the command must leave two of the file descriptors 3 to 9 unused; move it into a script")
	}
	r.list(file.Stmts, context{mode: stopping, last: true})
	r.functionBodies()
	return withHelpers(r.apply()), nil
}

// A mode says what a failure does.
type mode int

const (
	// asking is the mode of a condition, where a failure is an answer.
	asking mode = 1 << iota
	// collecting goes on after a failure, and hands the highest status to whatever handles it, as in `{ a; b; } || c`.
	collecting
	// stopping ends the shell at the first failure.
	stopping
)

// A context is where a statement stands.
type context struct {
	mode  mode
	scope *scope // takes the failures while collecting
	last  bool   // the statement's status becomes that of its shell or function anyway
}

// A scope is a stretch of text that collects failures in a variable.
type scope struct {
	variable string
	used     bool
}

// An edit replaces length bytes at an offset. Those at one offset apply in the order of their making.
type edit struct {
	offset, length int
	text           string
}

type function struct {
	*syntax.FuncDecl
	lenient bool
}

type rewriter struct {
	text        string
	edits       []edit
	scopes      int
	tested      map[string]bool // variables
	descriptors []int           // those that the text does not use
	jobs, kills bool            // whether the text starts jobs, and whether it sends signals
	lenient     bool            // `set +e` is in force
	functions   []function      // those whose bodies are still to do
	calls       map[string]mode // all the modes in which each name is called
}

func newRewriter(text string, file *syntax.File) *rewriter {
	r := &rewriter{
		text:        text,
		tested:      testedVariables(file),
		descriptors: []int{9, 8, 7, 6, 5, 4, 3},
		calls:       map[string]mode{},
	}
	for _, redirect := range find[*syntax.Redirect](file) {
		r.descriptors = slices.DeleteFunc(r.descriptors, func(n int) bool {
			return redirect.N != nil && redirect.N.Value == strconv.Itoa(n)
		})
	}
	for _, stmt := range find[*syntax.Stmt](file) {
		r.jobs = r.jobs || stmt.Background
		r.kills = r.kills || isCommand(stmt.Cmd, "kill", "pkill", "killall")
	}
	return r
}

func (r *rewriter) insert(offset int, text string) {
	r.edits = append(r.edits, edit{offset: offset, text: text})
}

func (r *rewriter) apply() string {
	slices.SortStableFunc(r.edits, func(a, b edit) int { return cmp.Compare(a.offset, b.offset) })
	var out strings.Builder
	done := 0
	for _, e := range r.edits {
		offset := min(max(done, e.offset), len(r.text))
		out.WriteString(r.text[done:offset] + e.text)
		done = min(offset+e.length, len(r.text))
	}
	return out.String() + r.text[done:]
}

// list follows each statement with what its failure calls for.
func (r *rewriter) list(stmts []*syntax.Stmt, outer context) {
	for i, stmt := range stmts {
		c := outer
		c.last = outer.last && i == len(stmts)-1
		kind := r.andKindOf(stmt.Cmd)
		switch {
		case stmt.Background:
			r.subshell([]*syntax.Stmt{stmt}, min(c.mode, collecting), func(c context) { r.statement(stmt, c) })
			r.insert(int(stmt.Semicolon.Offset())+1, " _landrail_job;")
		case c.mode == asking:
			r.statement(stmt, c)
		case i+1 < len(stmts) && r.readsStatus(stmts[i+1]):
			if parts := stages(stmt); isCommand(parts[len(parts)-1].Cmd, "grep", "egrep", "fgrep", "rg") {
				c.mode = asking // `lint | grep -q error; [ $? = 1 ]` asks about grep
			}
			r.handled(stmt, c)
		default:
			r.statement(stmt, c)
			switch {
			case c.last, r.lenient, kind == leavesEarly:
			case kind == onlyIf:
				r.insert(end(stmt), "; :")
			default:
				r.guard(stmt, c)
			}
		}
	}
}

func (r *rewriter) guard(stmt *syntax.Stmt, c context) {
	switch {
	case c.mode == collecting:
		c.scope.used = true
		r.insert(end(stmt), "; _landrail_note "+c.scope.variable)
	case strings.Contains(strings.TrimSpace(r.text), "\n"):
		r.insert(end(stmt), fmt.Sprintf("; _landrail_stop %d", stmt.Pos().Line()))
	default:
		r.insert(end(stmt), "; _landrail_stop")
	}
}

// handled rewrites a statement whose failure the text deals with.
func (r *rewriter) handled(stmt *syntax.Stmt, c context) {
	r.scoped([]*syntax.Stmt{stmt}, min(c.mode, collecting), func(c context) { r.statement(stmt, c) })
}

// scoped has rewrite do stmts, and makes their status the highest that was collected.
func (r *rewriter) scoped(stmts []*syntax.Stmt, m mode, rewrite func(context)) {
	if len(stmts) == 0 {
		return
	}
	opening, last := len(r.edits), stmts[len(stmts)-1]
	r.insert(start(stmts[0]), "")
	r.scopes++
	s := &scope{variable: fmt.Sprintf("_landrail_%d", r.scopes)}
	rewrite(context{mode: m, scope: s, last: true})
	if !s.used {
		return
	}
	r.edits[opening].text = "{ "
	if last.Background && len(stmts) > 1 {
		r.insert(int(last.Semicolon.Offset())+1, " _landrail_worst "+s.variable+"; }")
	} else {
		r.insert(end(last), "; _landrail_worst "+s.variable+"; }")
	}
}

// subshell is scoped for statements whose `set +e` does not outlast them.
func (r *rewriter) subshell(stmts []*syntax.Stmt, m mode, rewrite func(context)) {
	lenient := r.lenient
	r.scoped(stmts, m, rewrite)
	r.lenient = lenient
}

func (r *rewriter) statement(stmt *syntax.Stmt, c context) {
	if stmt.Negated {
		c.mode = asking
	}
	switch command := stmt.Cmd.(type) {
	case nil:
	case *syntax.BinaryCmd:
		r.binary(stmt, command, c)
	case *syntax.Block:
		r.list(command.Stmts, c)
	case *syntax.Subshell:
		if slices.ContainsFunc(find[*syntax.Stmt](command), func(s *syntax.Stmt) bool { return s.Background }) {
			r.insert(start(command)+1, "_landrail_jobs=; ")
		}
		r.subshell(command.Stmts, c.mode, func(c context) { r.list(command.Stmts, c) })
	case *syntax.IfClause:
		for clause := command; clause != nil; clause = clause.Else {
			r.list(clause.Cond, context{mode: asking})
			r.list(clause.Then, c)
		}
	case *syntax.WhileClause:
		r.list(command.Cond, context{mode: asking})
		r.loopBody(command.Do, c)
	case *syntax.ForClause:
		r.substitutions(command.Loop, c, 0)
		r.loopBody(command.Do, c)
	case *syntax.CaseClause:
		r.substitutions(command.Word, c, 1)
		for _, item := range command.Items {
			r.list(item.Stmts, c)
		}
	case *syntax.FuncDecl:
		r.functions = append(r.functions, function{FuncDecl: command, lenient: r.lenient})
	case *syntax.TimeClause:
		if command.Stmt == nil {
			break
		}
		if parts := stages(command.Stmt); len(parts) > 1 { // to dash, `time` is a program in the first stage
			r.pipeline(start(command), parts, c)
		} else {
			r.statement(command.Stmt, c)
		}
	default:
		r.simple(command, c)
	}
	for _, redirect := range stmt.Redirs {
		r.redirect(redirect, c)
	}
}

// loopBody guards the last statement too, since the next round would drop its status.
func (r *rewriter) loopBody(stmts []*syntax.Stmt, c context) {
	c.last = false
	r.list(stmts, c)
}

func (r *rewriter) binary(stmt *syntax.Stmt, command *syntax.BinaryCmd, c context) {
	switch {
	case command.Op == syntax.Pipe, command.Op == syntax.PipeAll:
		parts := stages(stmt)
		first := start(parts[0])
		if stmt.Negated { // the first stage's position may include the !
			first = max(first, start(stmt)+1)
		}
		r.pipeline(first, parts, c)
		return
	case r.andKindOf(command) == onlyIf:
		r.statement(command.X, context{mode: asking})
		r.insert(start(command.Y), "{ ")
		r.list([]*syntax.Stmt{command.Y}, c)
		r.insert(end(command.Y), "; }")
		return
	case command.Op == syntax.OrStmt, r.andKindOf(command) == leavesEarly:
		r.handled(command.X, c)
	default:
		left := c
		left.last = true
		r.statement(command.X, left)
	}
	r.statement(command.Y, c)
}

// pipeline has every stage report its status on a spare descriptor, to a reader
// whose own status is the pipeline's. The stages see neither descriptor.
func (r *rewriter) pipeline(first int, parts []*syntax.Stmt, c context) {
	if c.mode == asking && !onlyCopies(parts[len(parts)-1].Cmd) {
		// A failed producer must not turn `! lint | grep -q error` into a pass.
		for _, part := range parts {
			r.subshell([]*syntax.Stmt{part}, asking, func(c context) { r.statement(part, c) })
		}
		return
	}
	output, reports := r.descriptors[0], r.descriptors[1]
	r.insert(first, " { { ")
	for i, part := range parts {
		role, from := "producer", start(part)
		if i == 0 {
			from = first
		} else if i == len(parts)-1 {
			role = "last"
		}
		r.insert(from, "{ _landrail_pause && :; ( _landrail_resume && :; ")
		r.subshell([]*syntax.Stmt{part}, c.mode, func(c context) { r.statement(part, c) })
		r.insert(end(part), fmt.Sprintf(" ) %d>&- %d>&-; _landrail_stage %s >&%[2]d; }", output, reports, role))
	}
	r.insert(end(parts[len(parts)-1]),
		fmt.Sprintf("; } %d>&1 >&%d | _landrail_pipeline %d; } %[2]d>&1", reports, output, len(parts)))
}

func (r *rewriter) simple(command syntax.Command, c context) {
	name := commandName(command)
	r.calls[name] |= c.mode
	if on, named := errexit(command); named {
		r.lenient = !on
	}
	call, _ := command.(*syntax.CallExpr)
	switch {
	case name == "wait" && r.jobs && !strings.Contains(r.text[start(call):call.End().Offset()], " -"):
		word := call.Args[0]
		r.edits = append(r.edits, edit{
			offset: start(word),
			length: int(word.End().Offset()) - start(word),
			text:   fmt.Sprintf("_landrail_wait %t", r.kills),
		})
	case name == "trap": // a handler's commands are clean-up, and must not change the status
		for _, word := range strings.FieldsFunc(r.text[start(call):call.End().Offset()], isSeparator) {
			r.calls[word] |= asking
		}
	}
	switch {
	case name == "test", name == "[":
		r.substitutions(command, c, 1)
	case call != nil && len(call.Args) == 0 && len(find[*syntax.CmdSubst](call)) == 1:
		r.substitutions(command, c, keepsStatus)
	default:
		r.substitutions(command, c, 0)
	}
}

func isSeparator(c rune) bool { return strings.ContainsRune(" \t\n;'\"", c) }

func (r *rewriter) redirect(redirect *syntax.Redirect, c context) {
	// To dash, `a &> log` is a job that nothing waits for, and then an empty command that passes.
	both := redirect.Op == syntax.RdrAll || redirect.Op == syntax.AppAll
	if both {
		r.edits = append(r.edits, edit{offset: int(redirect.OpPos.Offset()), length: 1, text: " "})
	}
	r.substitutions(redirect, c, 0)
	if both {
		r.insert(int(redirect.Word.End().Offset()), " 2>&1")
	}
}

// keepsStatus marks the substitution in `x=$(a)`, whose status is the command's.
const keepsStatus = -1

// substitutions rewrites the command substitutions in node. A status up to
// allowed is no failure: in `test -z "$(grep bad f)"`, grep's 1 is the answer.
func (r *rewriter) substitutions(node syntax.Node, c context, allowed int) {
	syntax.Walk(node, func(node syntax.Node) bool {
		subst, ok := node.(*syntax.CmdSubst)
		if !ok {
			return true
		}
		left, right := int(subst.Left.Offset())+len("$("), int(subst.Right.Offset())
		if subst.Backquotes {
			left--
		}
		// Offsets within backquotes do not count their backslashes, and bash's $(<file) is no command.
		if len(subst.Stmts) == 0 || subst.Stmts[0].Cmd == nil || subst.TempFile || subst.ReplyVar ||
			subst.Backquotes && strings.Contains(r.text[left:max(left, right)], `\`) {
			return false
		}
		allowed := allowed
		if allowed > 0 && !slices.ContainsFunc(find[*syntax.CallExpr](subst), answersWithStatus) {
			allowed = 0 // A linter that crashes also gives 1, and prints nothing.
		}
		m, signals := c.mode, c.mode == stopping && allowed != keepsStatus && !r.lenient
		if allowed > 0 {
			m = min(m, collecting)
		}
		if signals {
			r.insert(left, "_landrail_pause && :; ( _landrail_resume && :; ")
		}
		r.subshell(subst.Stmts, m, func(c context) { r.list(subst.Stmts, c) })
		if signals {
			r.insert(right, fmt.Sprintf(" ); _landrail_substituted %d", allowed))
		}
		return false
	})
}

// functionBodies rewrites each function for the places that call it. The last
// comes first, because it may call the others.
func (r *rewriter) functionBodies() {
	for len(r.functions) > 0 {
		f := r.functions[len(r.functions)-1]
		r.functions, r.lenient = r.functions[:len(r.functions)-1], f.lenient
		m := stopping
		if f.Name != nil {
			m = cmp.Or(r.calls[f.Name.Value], stopping)
		}
		if m != asking && m != stopping {
			m = collecting
		}
		// What follows the declaration was inserted earlier, and has to stay outside the body.
		earlier := r.edits
		r.edits = nil
		r.scoped([]*syntax.Stmt{f.Body}, m, func(c context) { r.statement(f.Body, c) })
		r.edits = append(r.edits, earlier...)
	}
}
