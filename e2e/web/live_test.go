package web

import "testing"

// Chromium allows six connections to a host, so the seventh tab would hang if each held an event stream.
func TestSevenTabsStayLiveAndOutlastARestart(t *testing.T) {
	w := newWorld(t, nil)
	w.open("/no-such-page") // it holds the profile
	var tabs []*tab
	for range 6 {
		tabs = append(tabs, w.open("/"))
	}
	w.landrail("run", "the first goal")
	for _, p := range tabs {
		p.see("main", "the first goal")
	}

	// The stream passes to another tab when the one that holds it leaves.
	(&tab{world: w, ctx: w.profile}).visit("about:blank")
	for _, p := range tabs[:4] {
		p.close()
	}
	typing, other := tabs[4], tabs[5]
	typing.keys("n")
	typing.fill("textarea", "half a thought")
	w.landrail("run", "the second goal")
	other.see("main", "the second goal")

	w.stop()
	typing.see("#connection", "has stopped")
	other.see("#connection", "has stopped")
	other.screenshot("stopped")
	typing.eval(shown("textarea") + "[0].form.requestSubmit()")
	typing.see("[role=alert]", "did not answer")

	w.landrail("run", "the third goal")
	link := w.serve()
	other.see("#connection", "was restarted")
	entering := w.newTab()
	entering.visit("/")
	entering.see("h1", "not signed in")
	entering.screenshot("signed-out")
	entering.visit(link)
	for _, p := range []*tab{typing, other} {
		p.gone("#connection p")
		p.see("main", "the third goal")
	}
	if kept := typing.value("textarea"); kept != "half a thought" {
		t.Errorf("after the restart, the field holds %q", kept)
	}
}

func TestAnUpdateKeepsTypedTextWithItsOwnRow(t *testing.T) {
	p := newWorld(t, nil).open("/no-such-page")
	p.eval(`import("/assets/base.js").then(({morph, parseHTML}) => {
		const row = id => '<form id="row-' + id + '"><textarea name="note"></textarea><button>Send</button></form>';
		window.showRows = (...ids) => morph(document.querySelector("main"),
			parseHTML("<main>" + ids.map(row).join("") + "</main>").firstElementChild);
		showRows(1, 2, 3);
	})`)
	p.fill("#row-2 textarea", "for two")
	for _, order := range []string{"4,1,2,3", "2,3,4", "3,4,2,5", "5,2,4,3", "2"} {
		p.eval("showRows(" + order + ")")
		got := p.eval(`[...document.querySelectorAll("main form")].map(f => f.id.slice(4)) + " " +
			document.activeElement.form?.id + " " + document.activeElement.value`)
		if want := order + " row-2 for two"; got != want {
			t.Errorf("the rows, the focus and its text are %q, want %q", got, want)
		}
	}
	p.eval("showRows(6)")
	if got := p.value("main textarea"); got != "" {
		t.Errorf("another row has taken the text %q", got)
	}
}
