package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/fault"
)

const errorsIntroduction = `
Every failure, refusal and wait has a code. A released code never changes its name or its exit status, so a script can
match on it. With ` + "`--json`" + `, the code comes with a message and the command to type next:

    {"ok": false, "code": "run_not_found", "message": "…", "next": "landrail list --all"}

A command that succeeds exits with 0. A run or a workflow that is waiting for your decision exits with 4, whatever its
code. [Troubleshooting](../guide/troubleshooting.md) says what to do about the common codes.
`

// statuses are the exit statuses of a failure, in the order of the page's sections.
var statuses = []struct {
	exit  int
	title string
}{
	{exit: fault.ExitFailed, title: "the work failed"},
	{exit: fault.ExitUsage, title: "wrong usage or invalid input"},
	{exit: fault.ExitRefused, title: "refused by a guarantee or a policy"},
	{exit: fault.ExitWaiting, title: "waiting for you"},
	{exit: fault.ExitInterrupted, title: "interrupted"},
}

func errorsPage(src *source) (string, error) {
	codes := src.constantsOf(name{pkg: "internal/base/fault", ident: "Code"})
	slices.SortFunc(codes, func(a, b constDecl) int { return strings.Compare(src.text(a), src.text(b)) })
	p := newPage("Error codes", errorsIntroduction)
	for _, status := range statuses {
		fmt.Fprintf(p, "\n## Exit status %d: %s\n", status.exit, status.title)
		p.table("Code", "Meaning")
		for _, c := range codes {
			if fault.Code(src.text(c)).Exit() == status.exit {
				p.row(code(src.text(c)), c.meaning())
			}
		}
	}
	return p.result()
}
