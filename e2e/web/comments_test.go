package web

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

const commentField = ".comment-editor textarea"

// commentsWorld has a run that changes lines 5, 6 and 25 of list.txt, and a.txt. Each
// revision adds a line at the top of list.txt, and one that says "SHOUT" changes line 5 again.
func commentsWorld(t *testing.T, flags ...string) *world {
	var list strings.Builder
	for n := 1; n <= 40; n++ {
		fmt.Fprintf(&list, "item %d\n", n)
	}
	w := newWorld(t, files{
		"repo/list.txt": list.String(),
		"agents/impl.sh": `if told 'Later requests'; then { echo top; cat list.txt; } >new; else cp list.txt new; fi
sed -e 's/^item 5$/five/' -e 's/^item 6$/six/' -e 's/^item 25$/<img data-hostile src=x>/' new >list.txt; rm new
if told SHOUT; then sed 's/^five$/FIVE/' list.txt >new; mv new list.txt; fi
echo two >a.txt; echo done
`,
		"agents/rev.sh": `echo '{"verdict": "pass", "summary": "fine", "findings": [` +
			`{"severity": "note", "path": "a.txt", "line": 1, "message": "Two is <b data-hostile>vague</b>."},` +
			`{"severity": "note", "path": "a.txt", "message": "Nobody ticks this."}]}'`,
	})
	if len(flags) > 0 && flags[0] == "--seal" {
		w.sh("echo 'correct horse battery' | landrail vault init")
		t.Cleanup(func() { w.landrail("vault", "lock") })
	}
	w.landrail(append([]string{"run", "Spell out some numbers"}, flags...)...)
	return w
}

func commentLine(side string, number int) string {
	return fmt.Sprintf(`.file[data-path="list.txt"] .line[data-%s="%d"]`, side, number)
}

// commentOn writes a draft at a line, and leaves its editor open once the server has the text.
func (p *tab) commentOn(line, text string) {
	p.t.Helper()
	p.see("#comments", "")
	p.click(line + " .number")
	p.fill(line+" "+commentField, text)
	p.see(line+" .comment-editor", "Saved as a draft")
}

func (w *world) revisions() int {
	return len(w.json("report", "1").Get(`timeline.#(what=="revised")#`).Array())
}

func TestCommentsAreSentAsOneRevision(t *testing.T) {
	w := commentsWorld(t)
	p := w.open("/runs/1")
	p.see(commentLine("new", 5), "five")

	// The keyboard alone picks a range.
	p.see("#comments", "")
	p.eval(`document.querySelector('.file[data-path="list.txt"] summary').focus()`)
	p.keys("c")
	p.until(`document.activeElement.matches(".line")`)
	for range 4 {
		if p.eval(`document.activeElement.dataset.new`) != "5" {
			p.keys(kb.ArrowDown)
		}
	}
	p.keys(kb.ArrowDown, chromedp.KeyModifiers(kb.ModifierShift))
	p.until(`document.querySelector("#comments-picked").textContent.startsWith("list.txt, lines 5-6, added")`)
	p.keys(kb.Enter + "SHOUT the first" + kb.Escape)
	p.see(commentLine("new", 6)+" article.comment", "SHOUT the first")
	p.until(`document.activeElement.matches(".line")`)

	// Dragging over the numbers does too, and an editor that stays empty leaves no draft.
	for i, event := range []string{"mousedown", "mouseover", "mouseup"} {
		p.eval(fmt.Sprintf(`document.querySelector(%s).dispatchEvent(new MouseEvent(%q, {bubbles: true}))`,
			quoted(commentLine("old", 4+i)+" .number"), event))
	}
	p.see(".comment-editor", "list.txt, lines 4-5 before the change")

	p.commentOn(commentLine("old", 25), hostile)
	p.press("Done")
	p.gone(commentField)
	p.click(`.file[data-path="a.txt"] .comment-file`)
	p.fill(commentField, "Explain this file.")
	p.press("Done")
	p.gone(commentField)
	p.click(`.finding[data-index="0"] .comment-tick input`)
	p.see("#comments-count", "4 unsent comments")
	p.commentOn(commentLine("new", 5), "Half a thou")
	p.inert()
	p.usable()
	p.screenshot("comments-drafts")
	p.press("Done")
	p.see("#comments-count", "5 unsent comments")
	p.click(commentLine("new", 5) + " article.comment .danger")
	p.see("#comments-count", "4 unsent comments")
	for _, path := range []string{"a.txt", "list.txt"} {
		p.click(`.file[data-path="` + path + `"] .comment-viewed input`)
		p.see(`.file.viewed[data-path="`+path+`"]`, "")
	}

	// A send that fails keeps the drafts.
	w.stop()
	p.click("#comments-send")
	p.see("#toasts", "did not answer")
	w.restart()
	p.reload()
	p.see("#comments-count", "4 unsent comments")

	// Text that is still being typed goes along, and two requests at once send once.
	p.press("Comment on the whole change")
	p.fill(commentField, "Add a heading.")
	p.eval(`[1, 2].map(() => document.querySelector("#comments-send").click())`)
	p.see("#toasts", "continues with your comments")
	again := p.eval(`fetch("/runs/1/comments/send", {method: "POST"}).then(answer => answer.text())`)
	if !strings.Contains(again, "no comment that is not sent") {
		t.Errorf("a second send gave %s", again)
	}
	w.awaitStatus("1", "ready")
	prompts := w.landrail("logs", "1", "--raw")
	for _, want := range []string{
		"on list.txt, lines 5-6:\n> 5 | five\n> 6 | six\nSHOUT the first\n",
		"on list.txt, line 25 before the change:\n> 25 | item 25\n" + hostile + "\n",
		"on a.txt:\nExplain this file.\n",
		"on a.txt, line 1:\n> note: Two is <b data-hostile>vague</b>.\nFix what",
		"Comment 5, on the whole change:\nAdd a heading.\n",
	} {
		if !strings.Contains(prompts, want) {
			t.Errorf("no prompt has %q:\n%s", want, prompts)
		}
	}
	if strings.Contains(prompts, "> note: Nobody") || strings.Contains(prompts, "Half a thou") || w.revisions() != 1 {
		t.Errorf("%d revisions, or something that was deleted or not ticked:\n%s", w.revisions(), prompts)
	}

	p.visit("/runs/1")
	p.see(commentLine("new", 7)+" .comment-change", "-five\n+FIVE")
	p.see(commentLine("old", 25)+" .comment-outcome", "Nothing changed at these lines, but the file changed elsewhere")
	p.see("#comments-general .comment-outcome", "1 file changed")
	p.see(`.file.viewed[data-path="a.txt"]:not([open])`, "")
	p.gone(`.file.viewed[data-path="list.txt"], #comments-bar`)
	p.inert()
	p.eval(`document.querySelector(".comment-change").scrollIntoView({block: "center"})`)
	p.screenshot("comments-sent")
}

func TestDraftsOutliveTabsServersAndCandidates(t *testing.T) {
	w := commentsWorld(t, "--seal")
	p, other := w.open("/runs/1"), w.open("/runs/1")
	five, far := commentLine("new", 5), commentLine("new", 25)
	p.commentOn(five, "half typ")
	p.reload()
	p.see(five+" .comment-text", "half typ")
	if stored := w.sh(`cat "$LANDRAIL_HOME"/runs/1/comments`); strings.Contains(stored, "half typ") {
		t.Errorf("a sealed run's draft is stored as %s", stored)
	}

	// Two tabs edit one draft, and both texts stay.
	p.click(five + " .comment-edit")
	other.click(five + " .comment-edit")
	p.fill(commentField, "from the first tab")
	p.press("Done")
	p.gone(commentField)
	other.fill(commentField, "from the second tab")
	other.see(".comment-editor", "both texts are kept")
	other.press("Done")
	p.see(five+" .comment-text", "from the first tab")
	p.see(five+" .comment-text", "from the second tab")
	other.close()

	// What is typed while the server is away is stored when it is back.
	p.commentOn(far, "before the restart")
	w.stop()
	p.fill(commentField, "during the restart")
	p.see(".comment-editor", "Not saved")
	if kept := p.eval("JSON.stringify(sessionStorage)"); strings.Contains(kept, "restart") {
		t.Errorf("the browser keeps a sealed run's draft: %s", kept)
	}
	w.restart()
	p.eval(`import("/assets/base.js").then(base => base.refresh())`)
	p.see(".comment-editor", "Saved as a draft")

	// The server refuses a place that the diff does not have, and quotes one that it only leaves out.
	save := func(fields string) string {
		return p.eval(`fetch("/runs/1/comments", {method: "POST", body: new URLSearchParams({
			kind: "lines", path: "list.txt", side: "new", text: "note", ` + fields + `})}).then(answer => answer.text())`)
	}
	for fields, want := range map[string]string{
		`start: 15`:                         `"quote":["item 15"]`,
		`start: 40, end: 41`:                "cannot show list.txt, lines 40-41",
		`start: -1`:                         "a first line from 1",
		`start: 1, path: "../x"`:            "has no file",
		`start: 1, from: "a".repeat(40)`:    "has no diff from",
		`start: 1, text: "x".repeat(20000)`: "may have 16 KiB",
	} {
		if got := save(fields); !strings.Contains(got, want) {
			t.Errorf("{%s} gave %s, want %s", fields, got, want)
		}
	}

	// A new candidate moves one line and changes another.
	w.landrail("revise", "1", "SHOUT")
	p.visit("/runs/1")
	p.see(commentLine("new", 26)+" .comment-text", "during the restart")
	p.see(`.file[data-path="list.txt"] > .comment-thread`, "Outdated draft")
	p.gone(commentLine("new", 5) + " .comment, " + commentLine("new", 6) + " .comment")
	p.eval(`document.querySelector("#comments").scrollIntoView()`)
	p.screenshot("comments-outdated")

	// The run refuses a revision while another process works on it, and the drafts stay.
	w.write("agents/impl.sh", "hold never\n")
	w.landrail("revise", "1", "wait", "--detach")
	p.see("#comments-count", "4 unsent comments, to send when")
	busy := p.eval(`fetch("/runs/1/comments/send", {method: "POST"}).then(answer => answer.text())`)
	if !strings.Contains(busy, "run_busy") {
		t.Errorf("sending to a busy run gave %s", busy)
	}
	w.json("stop", "1")
	w.write("agents/impl.sh", "echo three >a.txt; echo done\n")
	p.click("#comments-send")
	p.see("#toasts", "continues with your comments")
	w.awaitStatus("1", "ready")
	prompts := w.landrail("logs", "1", "--raw")
	for _, want := range []string{
		"on list.txt, line 5 of an earlier version, which has changed since:\n> 5 | five\nfrom the second tab\n",
		"on list.txt, line 26:\n> 26 | <img data-hostile src=x>\nduring the restart\n",
	} {
		if !strings.Contains(prompts, want) {
			t.Errorf("no prompt has %q:\n%s", want, prompts)
		}
	}
}

func TestCommentsOnStepsReviseThePlan(t *testing.T) {
	w := newWorld(t, files{
		"config.yaml": "roles: {implementer: [impl], reviewer: [rev], planner: [impl]}\n",
		"agents/impl.sh": `second='Delete <img data-hostile src=x>'; if told 'Keep it instead'; then second='Keep it'; fi
echo "{\"summary\": \"Two steps\", \"steps\": [\"Read a.txt\", \"$second\"]}"`,
	})
	w.json("run", "Tidy up", "--approve-plan")
	p := w.open("/runs/1")
	p.click(`[aria-label="Comment on step 2"]`)
	p.fill(commentField, "Keep it instead.")
	p.inert()
	p.usable()
	p.screenshot("comments-plan")
	p.see(".comment-editor", "Saved as a draft")
	p.click("#comments-send")
	p.until(`document.querySelector('[data-plan-step="2"] .words')?.textContent === "Keep it"`)
	p.see(".comment-outcome", "The new plan no longer has this step")
	want := "on step 2 of the plan:\n> Delete <img data-hostile src=x>\nKeep it instead.\n"
	if prompts := w.landrail("logs", "1", "--raw"); !strings.Contains(prompts, want) {
		t.Errorf("no prompt has %q:\n%s", want, prompts)
	}
	w.awaitStatus("1", "waiting")

	// After a kill in the middle of a send, the journal decides whether the drafts went.
	note := strings.SplitN(w.landrail("logs", "1", "--raw"), "Address each", 2)[1]
	note, _, _ = strings.Cut(note, "instead.")
	note = "Address each" + note + "instead."
	for revisions, outcome := range []string{"Sent", "Draft"} {
		w.write("landrail/runs/1/comments", fmt.Sprintf(`{"version": 1, "unsent": 1, "content": {
			"comments": [{"id": "a", "version": 1, "place": {"kind": "change"}, "text": "cut short"}],
			"sending": {"revisions": %d, "note": "%x"}}}`, revisions, sha256.Sum256([]byte(note))))
		p.reload()
		p.see("#comments-general .badge", outcome)
	}
}
