package sandbox

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/sandbox/launcher"
)

// A layout turns a Spec into the launcher's steps.
type layout struct {
	disk     *scratch
	moved    []string                 // targets that show something else than the host has there
	links    links                    // the host's symlinks that are made again inside
	steps    map[string]launcher.Step // by target
	covers   []launcher.Step
	copies   []Mount // those that get a private copy, for want of overlays
	overlays bool
}

// layOut returns the steps that build spec's root, shallower targets first.
func layOut(ctx context.Context, spec Spec, disk *scratch, overlays bool) ([]launcher.Step, error) {
	l := &layout{disk: disk, overlays: overlays, links: links{}, steps: map[string]launcher.Step{}}
	system, own, err := base(spec, disk)
	if err != nil {
		return nil, err
	}
	rootOnly := make(chan []string, 1) // the walk is half of a layout's time
	demoted := os.Geteuid() == 0 && !spec.HostFiles
	if demoted {
		go func() { rootOnly <- rootOnlySettings(system) }()
	}
	var mounts []Mount
	for _, path := range system {
		mounts = append(mounts, Mount{Source: path})
	}
	for _, m := range spec.Mounts {
		if m.Target != "" && m.Target != m.Source {
			l.moved = append(l.moved, m.Target)
		}
	}
	mounts = append(mounts, spec.Mounts...)
	for i := range mounts {
		mounts[i], err = l.locate(mounts[i])
		if err != nil {
			return nil, err
		}
	}

	for _, step := range own {
		l.steps[step.Target] = step
	}
	for path, text := range l.links {
		l.steps[path] = launcher.Step{Kind: launcher.Link, Target: path, Source: text}
	}
	// Of two mounts at one target the later is taken, and ours yield to both.
	taken := map[string]bool{}
	for _, m := range slices.Backward(mounts) {
		m.Target, err = l.target(m.Target)
		if err == nil && !taken[m.Target] {
			taken[m.Target] = true
			err = l.mount(m)
		}
		if err != nil {
			return nil, err
		}
	}
	if !spec.HostFiles {
		if err := l.temporaries(spec.Env); err != nil {
			return nil, err
		}
	}
	if err := l.checkSecrets(spec.Secrets); err != nil {
		return nil, err
	}

	hide := spec.Hide
	if demoted {
		hide = append(<-rootOnly, hide...)
	}
	if err := l.hide(hide); err != nil {
		return nil, err
	}
	// Last, because hide goes by the true sources.
	for _, m := range l.copies {
		copied, err := disk.privateCopy(ctx, m)
		if err != nil {
			return nil, fmt.Errorf("copy %s: %w", m.Source, err)
		}
		l.steps[m.Target] = launcher.Step{Kind: launcher.Temporary, Target: m.Target, Source: copied}
	}
	return l.ordered(), nil
}

// base returns the host's paths and the steps of ours that spec's mounts are added to.
func base(spec Spec, disk *scratch) (system []string, own []launcher.Step, err error) {
	if spec.HostFiles {
		for _, path := range spec.Hide {
			// Only what exists can be covered. What we cannot make, the program cannot either.
			_ = os.MkdirAll(path, 0o700)
		}
		own, err = hostSteps(disk)
		return nil, own, err
	}
	if spec.HostNetwork {
		if own, err = resolverSteps(); err != nil {
			return nil, nil, err
		}
	}
	system, err = systemPaths()
	return system, append(ownSteps(spec.Env), own...), err
}

// locate resolves m's source. Where m shows a path as the host has it, the
// symlinks on the way come along, because a program finds its own files from
// where it really lies.
func (l *layout) locate(m Mount) (Mount, error) {
	if !filepath.IsAbs(m.Source) {
		return m, fmt.Errorf("the mount source %q is not an absolute path", m.Source)
	}
	source, met, err := hostLinks(m.Source)
	if err != nil {
		return m, err
	}
	m.Target = cmp.Or(m.Target, m.Source)
	if m.Target == m.Source && !l.isMoved(source) && !slices.ContainsFunc(slices.Collect(maps.Keys(met)), l.isMoved) {
		maps.Copy(l.links, met)
	}
	m.Source = source
	return m, nil
}

func (l *layout) isMoved(path string) bool {
	return slices.ContainsFunc(l.moved, func(target string) bool { return proc.Within(target, path) })
}

// target follows the symlinks that we make ourselves. The launcher follows none.
func (l *layout) target(path string) (string, error) {
	target, err := l.links.follow(path)
	if err == nil && (!filepath.IsAbs(path) || target == "/") {
		err = fmt.Errorf("%q is not an absolute path below /", path)
	}
	return target, err
}

func (l *layout) mount(m Mount) error {
	info, err := os.Stat(m.Source)
	if err != nil {
		return err
	}
	step := launcher.Step{Target: m.Target, Source: m.Source}
	switch {
	case !info.IsDir() && !info.Mode().IsRegular():
		return fmt.Errorf("%s is neither a file nor a folder", m.Source)
	case len(m.Layers) > 0 && (m.Access == ReadOnly || m.Access == Writable):
		return fmt.Errorf("%s has layers, which only an overlay can show", m.Source)
	case m.Access == ReadOnly:
		step.Kind = launcher.ReadOnly
	case m.Access == Writable:
		step.Kind = launcher.Writable
	case m.Access != Throwaway && m.Access != Layered:
		return fmt.Errorf("unknown access %d to %s", m.Access, m.Source)
	case !info.IsDir():
		return fmt.Errorf("%s is a file, and only a folder can take a layer of writes", m.Source)
	case !l.overlays, m.Copy:
		step.Kind, l.copies = launcher.Overlay, append(l.copies, m)
	default:
		for _, layer := range m.Layers {
			if _, err := os.Lstat(filepath.Join(layer, keptCopy)); err == nil {
				return fmt.Errorf("%s was made without overlays, which this sandbox has; delete it", layer)
			}
		}
		step.Kind, step.Layers = launcher.Overlay, m.Layers
		step.Upper, step.Work, err = l.disk.layers(m)
		if err != nil {
			return err
		}
		// An overlay's top folder has the mode of its upper.
		if m.Access == Throwaway {
			if err := os.Chmod(step.Upper, info.Mode().Perm()|0o700); err != nil {
				return err
			}
		}
	}
	l.steps[step.Target] = step
	return nil
}

// temporaries adds the empty folders. They are on disk, to hold big builds.
func (l *layout) temporaries(env proc.Env) error {
	paths := []string{"/tmp", "/var/tmp"}
	if home := env.Get("HOME"); home != "" {
		paths = append(paths, home)
	}
	if dir, err := l.target(env.Get("TMPDIR")); err == nil && !fromHost(l.above(dir)) {
		paths = append(paths, dir)
	}
	for _, path := range paths {
		target, err := l.target(path)
		if err != nil {
			return fmt.Errorf("HOME: %w", err)
		}
		if _, taken := l.steps[target]; taken {
			continue
		}
		source, err := l.disk.folder()
		if err != nil {
			return err
		}
		l.steps[target] = launcher.Step{Kind: launcher.Temporary, Target: target, Source: source}
	}
	return nil
}

// hide covers each path wherever it shows: at its own place inside, and below
// any mount whose source holds it.
func (l *layout) hide(paths []string) error {
	var places []string
	for _, path := range paths {
		inside, err := l.target(path)
		if err != nil {
			return fmt.Errorf("hide: %w", err)
		}
		if _, replaced := l.steps[inside]; !replaced && fromHost(l.above(inside)) {
			places = append(places, inside)
		}
		onHost, _, err := hostLinks(path)
		if err != nil {
			continue // out of our own reach, so out of the program's
		}
		for _, step := range l.steps {
			if !fromHost(step) || !proc.Within(step.Source, onHost) {
				continue
			}
			place := filepath.Join(step.Target, strings.TrimPrefix(onHost, step.Source))
			if _, replaced := l.steps[place]; place == step.Target ||
				!replaced && l.above(place).Target == step.Target {
				places = append(places, place)
			}
		}
	}
	if len(places) == 0 {
		return nil
	}
	empty, err := l.disk.emptyFile()
	for _, place := range places {
		l.covers = append(l.covers, launcher.Step{Kind: launcher.Cover, Target: place, Source: empty})
	}
	return err
}

// above returns the step with the deepest target strictly above path.
func (l *layout) above(path string) launcher.Step {
	for path != "/" {
		path = filepath.Dir(path)
		if step, ok := l.steps[path]; ok {
			return step
		}
	}
	return launcher.Step{Kind: launcher.Memory, Target: "/"}
}

// ordered leaves out read-only mounts of what already shows read-only.
func (l *layout) ordered() []launcher.Step {
	asOnHost := func(step launcher.Step) bool { return step.Kind == launcher.ReadOnly && step.Source == step.Target }
	steps := slices.DeleteFunc(slices.Collect(maps.Values(l.steps)), func(step launcher.Step) bool {
		covered := slices.ContainsFunc(
			l.covers,
			func(cover launcher.Step) bool { return proc.Within(cover.Target, step.Target) },
		)
		return asOnHost(step) && asOnHost(l.above(step.Target)) && !covered
	})
	steps = append(steps, l.covers...)
	// A path sorts before all below it, and a cover after the mount at its place.
	slices.SortStableFunc(steps, func(a, b launcher.Step) int { return cmp.Compare(a.Target, b.Target) })
	return slices.CompactFunc(steps, func(a, b launcher.Step) bool { return a.Kind == b.Kind && a.Target == b.Target })
}

func fromHost(step launcher.Step) bool {
	return step.Kind == launcher.ReadOnly || step.Kind == launcher.Writable || step.Kind == launcher.Overlay
}
