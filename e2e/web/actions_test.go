package web

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/landrail/landrail/internal/forge/forgetest"
	"github.com/landrail/landrail/internal/testenv"
	"github.com/landrail/landrail/internal/testenv/forgemock"
)

// prints requires that a line of shell prints a text, apart from the space around it.
func (w *world) prints(line, want string) {
	w.t.Helper()
	if got := strings.TrimSpace(w.sh(line)); got != want {
		w.t.Fatalf("%s printed %q, want %q", line, got, want)
	}
}

func (w *world) requireState(want string) {
	w.t.Helper()
	if got := w.json("status", "1").Get("state").String(); got != want {
		w.t.Fatalf("run 1 is %s, want %s", got, want)
	}
}

// picturesOf takes the screenshots of a narrow and a wide window, and requires that the page is usable.
func (p *tab) picturesOf(name string) {
	p.t.Helper()
	for _, width := range []int64{800, 1400} {
		p.resize(width, 900)
		p.screenshot(fmt.Sprint(name, "-", width))
	}
	p.usable()
	p.inert()
}

// readyWorld has one run that is ready, with nothing unusual about it.
func readyWorld(t *testing.T, given files) *world {
	t.Helper()
	w := newWorld(t, given)
	w.landrail("run", "Count to two", "--check", "true")
	return w
}

func TestAnEditedMessageIsKeptLandedAndUndone(t *testing.T) {
	w := readyWorld(t, nil)
	p := w.open("/runs/1")
	typed := "Count with care\n\n" + hostile
	p.fill("#message-text", typed)
	p.reload()
	w.landrail("message", "1", "--message", "Words from the terminal")
	p.see("#message-changed", "Words from the terminal")
	p.gone("#land-now")
	p.press("Save message")
	p.see(".form-error", "was changed elsewhere")
	p.press("I have read it")
	p.press("Accept and land")
	p.see("#toasts", "Save or discard your edit")
	if got := p.value("#message-text"); got != typed {
		t.Fatalf("the field holds %q, want %q", got, typed)
	}
	p.picturesOf("actions-message")
	p.press("Save message")
	p.see("#toasts", "has your commit message")

	p.eval("document.activeElement.blur()")
	p.keys("a")
	p.see(":focus", "Accept and land")
	p.keys(kb.Enter + kb.Enter)
	p.see("#run-standing", "Landed")
	w.prints("git rev-list --count HEAD; cat a.txt", "2\ntwo")
	w.prints("git log -1 --format=%B | head -3", typed)
	p.inert()

	p.press("Undo")
	p.see("#undo-preview", "This would add a commit to main that reverts")
	w.prints("cat a.txt", "two")
	p.picturesOf("actions-undo")
	p.press("Undo")
	p.see("#run-standing", "Undone")
	w.prints("git rev-list --count HEAD; cat a.txt", "3\none")
}

func TestOnlyWhatWasOnScreenIsAccepted(t *testing.T) {
	w := readyWorld(t, nil)
	p := w.open("/runs/1")
	p.press("Other ways")
	p.picturesOf("actions-land")
	w.landrail("message", "1", "--message", "Unread words")
	p.press("Confirm")
	p.see(".form-error", "the commit message of run 1 changed")
	w.requireState("ready")

	p.reload()
	p.press("Other ways")
	w.write("agents/impl.sh", "echo three >a.txt; echo changed a.txt\n")
	w.landrail("revise", "1", "Count on")
	p.press("Confirm")
	p.see(".form-error", "the candidate of run 1 changed")
	p.press("Cancel")
	p.see("#run-standing", "This tree is not the candidate")
	p.gone("[data-accepts]")
	w.requireState("ready")

	p.visit("/runs/1")
	p.press("Other ways")
	other := w.open("/runs/1")
	other.press("Other ways")
	other.click("[value=nowhere]")
	other.press("Confirm")
	other.see("#run-standing", "Accepted")
	w.prints("cat a.txt", "one")
	other.until(`!document.querySelector("[aria-busy]")`)
	other.press("Other ways")
	other.click("[value=files]")
	other.press("Confirm")
	other.see("#run-standing", "in the working files")
	p.press("Confirm")
	p.see(".form-error", "has already landed")
	w.prints("git rev-list --count HEAD; cat a.txt", "1\nthree")

	other.press("Undo")
	other.see("#undo-preview", "out of your working files")
	other.press("Undo")
	other.see("#run-standing", "Undone")
	w.prints("cat a.txt", "one")
}

func TestALandingOutlastsItsTabAndNeverPrompts(t *testing.T) {
	w := readyWorld(t, files{
		"asks":  "#!/bin/sh\nread -r passphrase </dev/tty\n",
		"waits": "#!/bin/sh\ncat " + "\"$(dirname \"$0\")/gate\" >/dev/null; echo '[GNUPG:] X\n[GNUPG:] SIG_CREATED ' >&2; echo sig\n",
	})
	w.sh("chmod +x ../asks ../waits && mkfifo ../gate && git config commit.gpgsign true && " +
		"git config gpg.program $WORK/asks")
	watcher := w.open("/runs/1")
	p := w.open("/runs/1")
	p.press("Accept and land")
	p.see("#toasts", "unlock the key or land from a terminal")
	w.prints("git rev-list --count HEAD", "1")

	w.sh("git config gpg.program $WORK/waits && echo new >b.txt && git add b.txt && git commit --no-gpg-sign -qm Moved")
	p.reload()
	p.see("#run-standing", "which has moved")
	p.press("Land")
	p.see("dialog", "Rebase, and run the checks again")
	p.click("[name=rebase]")
	p.press("Confirm")
	p.see("#retry-title", "Rebase, run the checks again and land?")
	p.press("Go ahead")
	watcher.see("#run-standing", "Landing…")
	p.close()
	watcher.press("Land")
	watcher.press("Confirm")
	watcher.see(".form-error", "another action on run 1 is under way")
	watcher.press("Cancel")
	w.sh("timeout 30 sh -c 'echo >../gate'")
	watcher.see("#run-standing", "Landed")
	w.prints("git rev-list --count HEAD; cat a.txt b.txt", "3\ntwo\nnew")
}

func TestAWaiverAndAPullRequest(t *testing.T) {
	hub := forgemock.NewGitHub(t)
	w := newWorld(t, files{
		"config.yaml": fmt.Sprintf("forges: [{url: %q, kind: github, token_env: HUB_TOKEN}]\n", hub.URL),
	})
	w.env = append(w.env, "HUB_TOKEN="+hub.Connection(forgetest.Owner).Token)
	path := string(forgetest.Upstream) + ".git"
	w.sh("git init -q --bare ../hub/" + path)
	hub.HostGit(testenv.Program(t, "git"), filepath.Join(w.dir, "hub"))
	w.sh("git remote add origin " + hub.URL + "/" + path + " && git push -qu origin main")
	w.write("agents/rev.sh", "block too risky\n")
	w.json("run", "Count to two", "--check", "true", "--max-fixes", "0")

	p := w.open("/runs/1")
	p.see("#land-open", "Waive and land")
	p.press("Pull request")
	p.fill("#pull-dialog [name=waiver]", " ")
	p.press("Push and open")
	p.see(".form-error", "")
	w.prints("git branch --list | wc -l", "1")
	p.fill("#pull-dialog [name=waiver]", "The reviewer is mistaken")
	p.fill("#pull-dialog [name=branch]", "count")
	p.click("[name=draft]")
	p.picturesOf("actions-pull")
	p.press("Push and open")
	p.see("#run-standing a", "Pull request")
	w.prints("git -C ../hub/"+path+" log -1 --format='%(trailers:key=Landrail-Waiver,valueonly)' count",
		"The reviewer is mistaken")
	hub.Change(func() {
		if len(hub.Requests) != 1 || !hub.Requests[0].Draft {
			t.Errorf("the forge has %+v, want one draft", hub.Requests)
		}
	})
}

func TestResumeConfirmRejectAndLandOnABranch(t *testing.T) {
	w := newWorld(t, files{"agents/impl.sh": "echo x >broken; echo done\n"})
	w.json("run", "Import a module", "--check", "test ! -e broken", "--max-fixes", "0")
	w.write("agents/impl.sh", "rm broken; echo 'import os  # noqa' >x.py; echo done\n")
	p := w.open("/runs/1")
	p.press("Resume")
	p.fill("[name=calls]", "many")
	p.press("Resume")
	p.see(".form-error", "is no limit of calls")
	p.fill("[name=calls]", "6")
	p.fill("[name=fixes]", "1")
	p.picturesOf("actions-resume")
	p.press("Resume")
	p.see("#run-standing", "This tree is not the candidate")
	p.press("Show the new candidate")
	p.see("#land-open", "Accept and land…")

	p.press("Reject")
	p.fill("#reject-dialog [name=note]", hostile)
	p.press("Reject")
	p.see("#run-standing", hostile)
	p.inert()
	w.requireState("rejected")
	p.press("Take back the rejection")

	p.press("Accept and land")
	p.see("#land-dialog .run-reasons", "check_silenced")
	p.fill("#land-dialog [name=branch]", "quiet")
	p.eval(`document.querySelector("#land-dialog form").noValidate = true`)
	p.press("Confirm")
	p.see(".form-error", "needs your confirmation")
	p.click("#land-dialog [name=confirmed]")
	p.picturesOf("actions-confirm")
	p.press("Confirm")
	p.see("#run-standing", "on quiet")
	w.prints("git rev-list --count main; git show quiet:x.py", "1\nimport os  # noqa")
}

func TestDropAHunkAndAFileThenRestore(t *testing.T) {
	w := readyWorld(t, files{
		"repo/a.txt":     "top\n" + strings.Repeat("same\n", 12) + "end\n",
		"agents/impl.sh": "sed -i 's/top/TOP/; s/end/END/' a.txt; echo extra >'b [1].txt'; echo done\n",
	})
	first := w.json("status", "1").Get("candidate.tree").String()
	p := w.open("/runs/1")
	for _, label := range []string{"Drop the hunk at line 1 of a.txt", "Drop b [1].txt"} {
		button := "document.querySelector(" + quoted(`[aria-label="`+label+`"]`) + ")"
		p.until("(e => e && (e.focus(), document.activeElement === e))(" + button + ")")
		p.keys(kb.Enter)
	}
	p.see("#drop-count", "1 file and 1 hunk to drop")
	p.picturesOf("actions-drop")
	p.press("Accept and land")
	p.see("#toasts", "Drop or keep the parts")
	p.keys("D")
	p.see(":focus", "Drop and check again")
	p.keys(kb.Enter)
	p.until(`document.getElementById("review").dataset.tree !== ` + quoted(first))
	p.see("#land-now", "Accept and land")
	w.prints("landrail diff 1 | grep '^[-+][^-+]'", "-end\n+END")

	p.press("Candidates")
	p.picturesOf("actions-candidates")
	p.press("Restore")
	p.until(`document.getElementById("review").dataset.tree === ` + quoted(first))
	p.press("Accept and land")
	p.see("#run-standing", "Landed")
	w.prints("git rev-parse HEAD^{tree}", first)
}

func TestResolveAConflictAndLandOverAnUnsentComment(t *testing.T) {
	w := readyWorld(t, nil)
	w.sh("echo uno >a.txt && git commit -qam Moved")
	p := w.open("/runs/1")
	p.see("#run-standing", "Conflicts with main")
	p.press("Resolve conflicts")
	p.see("#toasts", "is resolving its conflicts")
	w.awaitStatus("1", "ready")
	p.reload()

	p.press("Comment on the whole change")
	p.fill(".comment-editor textarea", "One more thing")
	p.see(".comment-editor", "Saved as a draft")
	p.press("Accept and land")
	p.see("#retry-title", "Accept without sending your comments?")
	w.requireState("ready")
	p.picturesOf("actions-unsent")
	p.press("Go ahead")
	p.see("#run-standing", "Landed")
	w.prints("git rev-list --count HEAD; cat a.txt", "3\ntwo")
}
