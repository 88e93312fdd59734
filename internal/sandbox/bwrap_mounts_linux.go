package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/sandbox/launcher"
)

// A preview is the root that bwrap will build, worked out from the host's
// side. bwrap follows symlinks to a mount point and creates a missing one
// anywhere, so each target is checked here first.
type preview struct {
	placed []launcher.Step
	links  links
}

// mountOptions returns the options with which bwrap carries out steps.
func mountOptions(steps []launcher.Step, disk *scratch) ([]string, error) {
	steps, err := aimCovers(steps)
	if err != nil {
		return nil, err
	}
	var root preview
	options, seal := []string{"--dev", "/dev"}, []string{"--remount-ro", "/dev", "--remount-ro", "/"}
	if steps[0].Target == "/" {
		options, seal = []string{"--dev-bind", "/", "/"}, nil
		root.placed, steps = []launcher.Step{steps[0]}, steps[1:]
	}
	for _, step := range steps {
		if step.Kind == launcher.Device || step.Kind == launcher.Terminals ||
			step.Kind == launcher.Link && proc.Within("/dev", step.Target) {
			continue // --dev makes the same
		}
		more, err := root.place(step, disk)
		if err != nil {
			return nil, fmt.Errorf("mount %s: %w", step.Target, err)
		}
		options = append(options, more...)
		if step.Kind == launcher.Cover && slices.Equal(more, []string{"--tmpfs", step.Target}) {
			seal = append(seal, "--remount-ro", step.Target)
		}
	}
	return append(options, seal...), nil
}

// aimCovers moves each cover to where its path leads, since bwrap cannot mount
// on a symlink.
func aimCovers(steps []launcher.Step) ([]launcher.Step, error) {
	root := preview{links: links{}}
	for _, step := range steps {
		if step.Kind == launcher.Link {
			root.links[step.Target] = step.Source
		} else if step.Kind != launcher.Cover {
			root.placed = append(root.placed, step)
		}
	}
	steps = slices.Clone(steps)
	for i, step := range steps {
		if step.Kind != launcher.Cover {
			continue
		}
		target, err := resolve(step.Target, root.readlink)
		if err != nil {
			return nil, fmt.Errorf("hide: %w", err)
		}
		if target == "/" ||
			target != step.Target &&
				slices.ContainsFunc(root.placed, func(mount launcher.Step) bool { return mount.Target == target }) {
			return nil, fmt.Errorf("%s must be hidden, and is a symlink to all of %s", step.Target, target)
		}
		steps[i].Target = target
	}
	// Cover is the last Kind, so it follows the mount at its place.
	slices.SortStableFunc(steps, func(a, b launcher.Step) int {
		return cmp.Or(cmp.Compare(a.Target, b.Target), cmp.Compare(a.Kind, b.Kind))
	})
	return slices.CompactFunc(
		steps,
		func(a, b launcher.Step) bool { return a.Kind == b.Kind && a.Target == b.Target },
	), nil
}

func (p *preview) place(step launcher.Step, disk *scratch) ([]string, error) {
	var options []string
	switch step.Kind {
	case launcher.Cover:
		found, _ := p.find(step.Target)
		if found == nil {
			return nil, nil
		}
		p.placed = append(p.placed, step)
		if found.IsDir() {
			return []string{"--tmpfs", step.Target}, nil
		}
		return []string{"--ro-bind", step.Source, step.Target}, nil
	case launcher.Link, launcher.File:
		return p.write(step, disk)
	case launcher.ReadOnly:
		options = []string{"--ro-bind", step.Source, step.Target}
	case launcher.Writable, launcher.Temporary:
		options = []string{"--bind", step.Source, step.Target}
	case launcher.Overlay:
		for _, lower := range lowers(step) {
			options = append(options, "--overlay-src", lower)
		}
		options = append(options, "--overlay", step.Upper, step.Work, step.Target)
	case launcher.Memory:
		options = []string{"--tmpfs", step.Target}
	case launcher.Proc:
		options = []string{"--proc", step.Target}
	default:
		return nil, fmt.Errorf("bwrap has no step of kind %d", step.Kind)
	}
	source, err := os.Stat(cmp.Or(step.Source, "/"))
	if err == nil {
		err = p.checkMountPoint(step.Target, source.IsDir())
	}
	p.placed = append(p.placed, step)
	return options, err
}

// write makes a link or a file, unless a mount brings its own.
func (p *preview) write(step launcher.Step, disk *scratch) ([]string, error) {
	if found, _ := p.find(step.Target); found != nil || isShared(p.holder(step.Target)) {
		return nil, nil
	}
	if err := p.checkMountPoint(filepath.Dir(step.Target), true); err != nil {
		return nil, err
	}
	if step.Kind == launcher.Link {
		return []string{"--symlink", step.Source, step.Target}, nil
	}
	file := disk.name()
	return []string{"--ro-bind", file, step.Target}, os.WriteFile(file, []byte(step.Source), 0o644)
}

func (p *preview) checkMountPoint(target string, folder bool) error {
	if target == "/" {
		return nil
	}
	if err := p.checkMountPoint(filepath.Dir(target), true); err != nil {
		return err
	}
	found, _ := p.find(target)
	switch holder := p.holder(target); {
	case found == nil && isShared(holder):
		return fmt.Errorf("%s is missing from %s, and the sandbox creates nothing there", target, holder.Source)
	case found == nil:
		return nil
	case found.Mode()&fs.ModeSymlink != 0:
		return errors.New("the path leads through a symlink")
	case found.IsDir() != folder:
		return errors.New("a file and a folder cannot take each other's place")
	}
	return nil
}

// holder returns the mount that path lies in.
func (p *preview) holder(path string) launcher.Step {
	for _, step := range slices.Backward(p.placed) {
		if proc.Within(step.Target, path) {
			return step
		}
	}
	return launcher.Step{Kind: launcher.Memory, Target: "/"}
}

// find returns what a host folder shows at path, if anything, and its host path.
func (p *preview) find(path string) (fs.FileInfo, string) {
	holder := p.holder(path)
	if !fromHost(holder) && holder.Kind != launcher.Temporary {
		return nil, ""
	}
	layers := lowers(holder)
	if holder.Kind == launcher.Overlay {
		layers = append(layers, holder.Upper)
	}
	for _, layer := range slices.Backward(layers) {
		onHost := filepath.Join(layer, strings.TrimPrefix(path, holder.Target))
		info, err := os.Lstat(onHost)
		if err == nil && info.Mode()&fs.ModeCharDevice != 0 { // an overlay's mark of a deletion
			break
		} else if err == nil {
			return info, onHost
		}
	}
	return nil, ""
}

func (p *preview) readlink(path string) (string, error) {
	if found, onHost := p.find(path); found != nil && found.Mode()&fs.ModeSymlink != 0 {
		return os.Readlink(onHost)
	}
	return p.links[path], nil
}

// lowers lists the host folders that a step shows, the lowest first.
func lowers(step launcher.Step) []string { return append([]string{step.Source}, step.Layers...) }

// isShared reports whether a write in the mount would change a folder of the host's.
func isShared(step launcher.Step) bool {
	return step.Kind == launcher.ReadOnly || step.Kind == launcher.Writable
}
