package web

import (
	"testing"

	"github.com/chromedp/chromedp/kb"
)

func TestTheLayoutWorksByKeyboardInBothThemes(t *testing.T) {
	p := newWorld(t, nil).open("/no-such-page")
	p.see("[role=alert]", "there is no such page")
	p.usable()

	p.keys(kb.Tab)
	p.see(":focus", "Skip to the content")
	p.keys(kb.Enter)
	p.see("main:focus", "")
	p.keys("?")
	p.see("dialog", "Go to the history")
	p.screenshot("keys")
	p.keys(kb.Escape)
	p.gone("dialog")

	const background = "getComputedStyle(document.body).backgroundColor"
	p.systemTheme("dark")
	dark := p.eval(background)
	p.systemTheme("light")
	p.until(background + " !== " + quoted(dark))
	p.click("#theme-toggle")
	p.reload()
	p.until(background + " === " + quoted(dark))
}
