package step

import (
	"context"
	"io"
	"testing"
	"testing/synctest"
	"time"
)

func TestOnlyACheckThatNeitherPrintsNorWorksIsIdle(t *testing.T) {
	for _, tc := range []struct {
		name       string
		output     string
		printEvery time.Duration
		load       float64 // the share of a processor that it uses; below 0, it cannot be measured
		lasts      time.Duration
		want       time.Duration
	}{
		{name: "hangs", lasts: time.Hour, want: idleLimit},
		{name: "has timers", load: 0.002, lasts: time.Hour, want: idleLimit},
		{name: "sleeps", output: "ok\n", lasts: 55 * time.Second},
		{name: "compiles quietly on a busy machine", load: 0.02, lasts: time.Hour},
		{name: "sleeps between lines", output: ".", printEvery: 50 * time.Second, lasts: time.Hour},
		{name: "cannot be measured", load: -1, lasts: time.Hour},
		{name: "tsc", output: "Found 0 errors. Watching for file changes.\n\n", lasts: time.Hour, want: announcedIdleLimit},
		{name: "vitest", output: " PASS  Waiting for file changes...\n  press h to show help, press q to quit\n", lasts: time.Hour, want: announcedIdleLimit},
		{name: "nodemon", output: "[nodemon] clean exit - waiting for changes before restart\n", lasts: time.Hour, want: announcedIdleLimit},
		{name: "prompt", output: "Go on? [y/N] ", lasts: time.Hour, want: announcedIdleLimit},
		{name: "tested a watcher earlier", output: "watching for changes\nok 1\n", lasts: 55 * time.Second},
	} {
		t.Run(tc.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				start, told := time.Now(), false
				watch := newIdleWatch(t.Context(), func(context.Context) (time.Duration, bool) {
					return time.Duration(tc.load * float64(time.Since(start))), tc.load >= 0
				}, func() { told = true })
				for time.Since(start) < tc.lasts {
					_, err := io.WriteString(watch, tc.output)
					noError(t, err)
					if tc.printEvery == 0 {
						time.Sleep(tc.lasts)
					}
					time.Sleep(tc.printEvery)
				}
				if got := watch.end(); got != tc.want || told != (got > 0) {
					t.Errorf("idle for %s, told: %v; want %s", got, told, tc.want)
				}
			})
		})
	}
}
