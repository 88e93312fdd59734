package web

import (
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

func TestRunsInTwoRepositoriesOutlastAKilledServer(t *testing.T) {
	w := newWorld(t, files{"agents/impl.sh": "if told FINISH; then echo two >a.txt; exit; fi; echo thinking; hold never"})
	w.sh("git clone -q . ../second")
	p := w.open("/")
	p.press("Options")
	p.fill("#start [name=check]", "true")
	p.fill("#start-goal", "Work here")
	p.keys(kb.Enter, chromedp.KeyModifiers(kb.ModifierCtrl))
	p.see("#work-1 .inbox-activity", "thinking")
	p.eval(`(s => { s.value = ""; s.dispatchEvent(new Event("change")) })(document.getElementById("start-folder"))`)
	p.fill("#start-typed-folder", filepath.Join(w.dir, "second"))
	p.fill("#start [name=check]", "true")
	p.fill("#start-goal", "Work there")
	p.press("Start the run")
	p.see("#work-2", "second")
	p.inboxAct("Steer #2")
	p.fill("dialog[open] textarea", "FINISH")

	w.check(w.server.Process.Kill())
	_ = w.server.Wait() // it was killed
	w.server = nil
	p.until(`document.documentElement.dataset.connection === "gone"`)
	p.press("Send the note")
	p.see("dialog[open] .form-error", "did not answer")
	p.screenshot("killed")
	w.restart()
	p.until(`document.documentElement.dataset.connection === "live"`)
	p.press("Send the note")
	p.see("#item-2[data-kind=candidate]", "second")
	p.see("#work-1", "Work here")
	p.inboxAct("Stop #1")
	p.see("#stopped-1", "")
	if moving := p.eval(`document.getAnimations().filter(a => a.effect.getTiming().iterations === Infinity).length`); moving != "0" {
		t.Errorf("an idle inbox has %s endless animations", moving)
	}
}
