package main

import (
	"crypto/rand"
	"path/filepath"
	"syscall"
	"time"
)

// filled returns a project whose pool one run has filled, with nothing left for the disk to write.
func (l *lab) filled(files int) (*repository, *home, error) {
	r, err := l.repository(files)
	if h := l.pools[files]; h != nil || err != nil {
		return r, h, err
	}
	h, err := l.newHome(edit)
	if err != nil {
		return nil, nil, err
	}
	h.firstPeak, err = h.peak(r, trivialCheck)
	if err != nil {
		return nil, nil, err
	}
	syscall.Sync()
	l.pools[files] = h
	return r, h, nil
}

// warm measures runs on one base.
func warm(files, rounds int, baseline func(*repository) (time.Duration, error)) measure {
	return func(l *lab) (float64, string, error) {
		r, h, err := l.filled(files)
		if err != nil {
			return 0, "", err
		}
		return ratio(1, rounds,
			func() (time.Duration, error) { return h.run(r, trivialCheck) },
			func() (time.Duration, error) { return baseline(r) })
	}
}

// moved measures runs that each start one commit after the last.
func moved(files, rounds int) measure {
	return func(l *lab) (float64, string, error) {
		r, h, err := l.filled(files)
		if err != nil {
			return 0, "", err
		}
		return ratio(0, rounds, func() (time.Duration, error) {
			if err := r.commit(); err != nil {
				return 0, err
			}
			return h.run(r, trivialCheck)
		}, r.status)
	}
}

// first measures runs that each start with an empty state folder. It deletes
// nothing between rounds, since a mass deletion slows what is created next.
func first(files, rounds int) measure {
	return func(l *lab) (float64, string, error) {
		r, err := l.repository(files)
		if err != nil {
			return 0, "", err
		}
		return ratio(0, rounds, func() (time.Duration, error) {
			h, err := l.newHome(edit)
			if err != nil {
				return 0, err
			}
			syscall.Sync()
			return h.run(r, trivialCheck)
		}, func() (time.Duration, error) {
			syscall.Sync()
			return timed(
				func() error { return r.git("worktree", "add", "--detach", filepath.Join(l.scratch, rand.Text())) },
			)
		})
	}
}
