package results

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/check/results/probe"
)

// nodeRunner is the probe's name for the runner that prints TAP unasked.
const nodeRunner = "node --test"

// installProbes writes the helpers for Python and Node, and returns the variables that load them.
func (c *Collector) installProbes(env proc.Env) ([]string, error) {
	helpers := filepath.Join(helpersDir, probesDir)
	variables := probe.Env(env.Get, filepath.Join(c.site.Inside, helpers), filepath.Join(c.site.Inside, probesDir))
	if err := os.CopyFS(filepath.Join(c.site.Dir, helpers), probe.Files()); err != nil {
		return nil, err
	}
	folder := filepath.Join(c.site.Checkout, c.site.Folder)
	shimmed, err := probe.WriteShims(filepath.Join(c.site.Dir, helpers), folder, c.site.Command, env)
	if shimmed && !strings.ContainsAny(c.site.Inside, `:"\`) {
		variables = append(variables, "PATH="+filepath.Join(c.site.Inside, helpers, probe.ShimsDir)+":"+env.Get("PATH"))
	}
	return variables, err
}

// readProbes reads what those helpers reported.
func (c *Collector) readProbes(root *os.Root) *Report {
	report := &Report{}
	if info, err := root.Lstat(probesDir); err != nil || !info.IsDir() { // a link could lead anywhere on the host
		report.refuse(errors.New("the check removed the reports of its tests"))
		return report
	}
	runs, err := probe.Read(filepath.Join(c.site.Dir, probesDir), c.site.Root)
	report.refuse(err)
	for _, run := range runs {
		report.saw(run.Runner)
		for _, test := range run.Tests {
			test.Runner = cmp.Or(test.Runner, run.Runner)
			report.add(test)
		}
		report.include(&Report{Unfinished: run.Unfinished, Unbuilt: run.Unbuilt})
	}
	return report
}
