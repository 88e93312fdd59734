package web

import (
	"strings"
	"testing"
)

// A resolution moves the base, and on its way the run has a tree with conflicts that it does not keep.
func TestDraftsAndTheLastLookOutlastAResolution(t *testing.T) {
	w := commentsWorld(t, "--seal")
	p := w.open("/runs/1#diff")
	p.commentOn(commentLine("new", 25), "on a new line")
	p.press("Done")
	p.gone(commentField)
	p.commentOn(commentLine("old", 5), "on an old line")
	p.press("Done")
	p.gone(commentField)
	p.until(`performance.getEntriesByType("resource").some(e => e.name.endsWith("/seen"))`)

	w.sh("echo uno >a.txt && { echo first; cat list.txt; } >new && mv new list.txt && git commit -qam Moved")
	w.write("agents/impl.sh", `until [ -e "$(dirname "$0")/go" ]; do sleep 0.1; done; echo dos >a.txt; echo done`)
	p.eval(`dispatchEvent(new Event("focus"))`) // the person comes back from the terminal
	p.press("Resolve conflicts")
	p.see("#toasts", "is resolving its conflicts")
	meanwhile := w.open("/runs/1")
	meanwhile.see("#comments-count", "2 unsent comments, to send when")
	w.write("agents/go", "")
	meanwhile.see("#review[data-state=ready][data-current=true] "+reviewFile("a.txt"), "dos")
	meanwhile.gone("#comments-error")
	meanwhile.see(commentLine("new", 26)+" .comment-text", "on a new line")
	meanwhile.see(commentLine("old", 6)+" .comment-text", "on an old line")

	p.press("Show what changed")
	p.see("#review[data-since=true] "+reviewFile("a.txt")+" .line.added", "dos")
	p.gone(reviewFile("list.txt") + ", #diff-missing, #comments-error")
	p.see("#comments-count", "2 unsent comments")
}

func TestARemovedSubmoduleIsNamedInItsHeader(t *testing.T) {
	w := newWorld(t, files{"agents/impl.sh": "rm -r lib .gitmodules; echo done\n"})
	w.sh("git clone -q . ../lib && git -c protocol.file.allow=always submodule -q add ../lib && git commit -qm Link")
	w.landrail("run", "--no-plan", "--check", "true", "Remove the submodule")
	p := w.open("/runs/1")
	p.see(p.reviewGoTo("lib")+" summary .badge", "submodule")
	p.see(reviewFile("lib")+" .line.removed", strings.TrimSpace(w.sh("git -C lib rev-parse HEAD")))
}

func TestDroppingAndSendingDoNotCoverEachOther(t *testing.T) {
	p := commentsWorld(t).open("/runs/1")
	p.commentOn(commentLine("new", 5), "Why?")
	p.click(reviewFile("a.txt") + " .drop-mark")
	p.see("#comments-bar", "1 unsent comment")
	p.see("#drop-form", "1 file to drop")
	p.until(shown("#comments-bar") + "[0].getBoundingClientRect().bottom <= " +
		shown("#drop-form") + "[0].getBoundingClientRect().top")
}

func TestAcceptingOnTheCommandLineMentionsDrafts(t *testing.T) {
	w := newWorld(t, files{"agents/impl.sh": "echo new >$(mktemp new-XXXXXX); echo done\n"})
	for _, id := range []string{"1", "2", "3"} {
		w.landrail("run", "--no-plan", "--check", "true", "Add a file")
		if id != "2" {
			w.write("landrail/runs/"+id+"/comments", `{"version": 1, "unsent": 1, "content": {
				"comments": [{"id": "a", "version": 1, "place": {"kind": "change"}, "text": "wait"}]}}`)
		}
	}
	for _, step := range [][2]string{
		{"accept 1 2", "#1: you have not sent 1 comment"},
		{"accept 3 --land", "you have not sent 1 comment on this run"},
		{"accept 1 2 --land", "#1: you have not sent 1 comment"},
	} {
		got := w.sh("landrail " + step[0] + " 2>&1")
		if !strings.Contains(got, step[1]) || strings.Count(got, "not sent") != 1 {
			t.Errorf("%s printed %q, want it to say %q once", step[0], got, step[1])
		}
	}
}
