package web

import (
	"testing"

	"github.com/chromedp/chromedp/kb"
)

func TestTheHistorySearchesPagesPlotsAndShowsLogs(t *testing.T) {
	w := newWorld(t, files{"repo/noise.txt": hostile + "\n"})
	w.landrail("run", "Count "+hostile, "--check", "cat noise.txt")
	w.landrail("accept", "1")
	w.landrail("land", "1", "--commit")
	w.write("agents/impl.sh", "echo three >a.txt; echo changed a.txt\n")
	w.landrail("run", "Count to three", "--check", "true")

	p := w.open("/history")
	p.see("#history-outcomes", "1 of 2 runs landed")
	p.until(`document.querySelector("rect.plot-landed").getAttribute("height") === "50.00%"`)
	p.press("Show the plots as a table")
	p.until(`[...document.querySelectorAll("#history-table td")].slice(1).map(e => e.innerText).join() === "1,0,0,1"`)
	w.landrail("reject", "2")
	p.see("#history-2", "rejected")
	p.see(".plot-legend", "1 rejected")
	p.see("#history-table[open]", "")
	p.picturesOf("history")

	p.keys("/")
	p.fill(":focus", hostile)
	p.keys(kb.Enter)
	p.gone("#history-2")
	p.see("#history-1", hostile)
	p.inert()
	p.visit("/history?show=rejected")
	p.see("#history-2", "Count to three")
	p.gone("#history-1")
	p.visit("/history?repository=/elsewhere")
	p.see(".empty", "No run matches")
	p.visit("/history?before=2")
	p.see("#history-1", "landed")
	p.gone("#history-2")
	p.press("Newest runs")

	p.press("How the agents did")
	p.see("tr", "1 of 2")
	p.picturesOf("history-agents")
	p.press("Back to the history")
	p.click(`[aria-label="Timeline of run 1"]`)
	p.see(".timeline li", "impl")
	p.eval(`document.querySelectorAll("[data-log]").forEach(log => log.open = true)`)
	p.see(".timeline pre", hostile)
	p.until(`[...document.querySelectorAll(".timeline pre")].some(e => !e.innerText.includes("data-hostile"))`)
	p.picturesOf("timeline")
}
