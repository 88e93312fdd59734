package step

import (
	"io"

	"github.com/landrail/landrail/internal/check"
	"github.com/landrail/landrail/internal/check/gittrace"
	"github.com/landrail/landrail/internal/sandbox"
)

// These scripts run in a check's sandbox, whose writes are thrown away, before the check does.
const (
	unstageScript = `git reset -q`

	// harmlessScript leaves the same paths unstaged, with none of the change's content. A new file is empty, and
	// $fill prints what a modified one holds. The index gets a text that no generator can bring the file back to.
	harmlessScript = `cd "./$(git rev-parse --show-cdup)" &&
git diff-index --cached -z --name-only --diff-filter=AM HEAD >.git/landrail-changed && git reset -q &&
xargs -0 sh -ec 'for file; do
	if [ -L "$file" ] || [ ! -f "$file" ]; then continue; fi
	if git cat-file -e "HEAD:$file"; then
		echo landrail >"$file"
		git update-index -- "$file"
		$0 "HEAD:$file" >"$file"
	else
		: >"$file"
	fi
done' "$fill" <.git/landrail-changed`
)

// harmlessScripts each make a change to which a lint should not object. Some lints refuse an
// empty file, and some the base's version, so one that passes is enough.
var harmlessScripts = []string{"fill='git cat-file blob'; " + harmlessScript, "fill=true; " + harmlessScript}

// A preparedRunner runs a shell script before the check's command.
type preparedRunner struct {
	checkRunner

	script string
}

func (r preparedRunner) command(spec sandbox.Spec, out io.Writer) (sandbox.Spec, error) {
	spec, err := r.checkRunner.command(spec, out)
	spec.Args = append([]string{"/bin/sh", "-c", "(" + r.script + `) && exec "$@"`, "sh"}, spec.Args...)
	return spec, err
}

// checkUnstaged settles a check that passed on the staged change, although listing gave it only unstaged files.
//
// Such a check either lints those files, or wants there to be none after a generator has run. Both may fail once the
// change is unstaged, but only a lint passes when the same paths are unstaged with harmless content.
func (p *Performer) checkUnstaged(
	staged check.Result,
	listing string,
	rerun func(script string, log io.Writer) (check.Result, gittrace.Usage, error),
	log io.Writer,
) (check.Result, error) {
	err := p.logRemark(log,
		"landrail runs the check again with the change unstaged, because `"+listing+"` misses what is staged")
	if err != nil {
		return staged, err
	}
	unstaged, _, err := rerun(unstageScript, log)
	unstaged.Took += staged.Took
	if err != nil || unstaged.Status != check.Failed && unstaged.Status != check.NotStarted {
		return unstaged, err
	}
	for _, script := range harmlessScripts {
		harmless, usage, err := rerun(script, io.Discard)
		unstaged.Took += harmless.Took
		// A check whose own script was emptied passes without asking git.
		if err != nil || harmless.Status == check.Passed && usage.Unstaged != "" {
			return unstaged, err
		}
	}
	staged.Took = unstaged.Took
	return staged, p.logRemark(log, "landrail counts the first run, because the check fails "+
		"whatever the unstaged files hold, as one that wants a clean tree does")
}
