package workspace

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/repo/git"
)

var encodingRefusal = lazyregexp.New(`fatal: (BOM is|failed to encode|encoding )`)

// A converter is a scratch repository in which git applies the base's attributes
// and the user's settings. It defines no filter, so it starts no program.
type converter struct {
	converting git.Runner // finds the attributes in its index
	raw        git.Runner // the same files, byte for byte, with another index
}

// convert calls work with a fresh converter for each batch of files, and joins
// the results. A .gitattributes goes in a batch apart, since on disk it would
// outrank the base's.
func (d treeConverter) convert(
	ctx context.Context,
	files []entry,
	work func(converter, []entry) ([]entry, error),
) (results []entry, err error) {
	for _, attributes := range []bool{false, true} {
		batch := slices.DeleteFunc(
			slices.Clone(files),
			func(e entry) bool { return isAttributes(e.Path) != attributes },
		)
		if len(batch) == 0 {
			continue
		}
		err := d.inScratch(func(dir string) error {
			c, err := d.converter(ctx, dir)
			if err != nil {
				return err
			}
			converted, err := work(c, batch)
			results = append(results, converted...)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return results, nil
}

func (d treeConverter) converter(ctx context.Context, dir string) (c converter, err error) {
	at := func(name string) string { return filepath.Join(dir, name) }
	for _, folder := range []string{"refs", "info", "files"} {
		err = errors.Join(err, os.Mkdir(at(folder), 0o700))
	}
	for name, text := range map[string]string{
		"HEAD": "ref: refs/heads/none\n", "config": d.gitConfig(storeSettings),
		"info/attributes": d.Conversion.Local, "global": d.Conversion.Global,
	} {
		err = errors.Join(err, os.WriteFile(at(name), []byte(text), 0o600))
	}
	if err != nil {
		return c, err
	}
	c.raw = d.store.In(at("files")).
		Env("GIT_WORK_TREE="+at("files"), "GIT_INDEX_FILE="+at("raw")).
		Config("core.bare=false")
	c.converting = c.raw.Env("GIT_DIR="+dir, "GIT_INDEX_FILE="+at("index"),
		"GIT_OBJECT_DIRECTORY="+filepath.Join(d.Store(), "objects")).
		Config("core.attributesFile="+at("global"), "core.safecrlf=false",
			"core.autocrlf="+cmp.Or(d.Conversion.AutoCRLF, "false"))
	if d.Conversion.CRLF {
		c.converting = c.converting.Config("core.eol=crlf")
	}
	return c, setIndex(ctx, c.converting, d.Attributes)
}

// outward returns the files that a checkout holds otherwise than git does.
func (d treeConverter) outward(ctx context.Context, files []entry) ([]entry, error) {
	return d.convert(ctx, files, func(c converter, files []entry) ([]entry, error) {
		var large, expanded []entry
		var filtered []string
		err := c.eachTreatment(ctx, files, func(e entry, t treatment) {
			switch {
			case t.filter == "lfs":
				large = append(large, e)
			case t.filter != "":
				filtered = append(filtered, d.prefix+e.Path)
			case t.expands, d.Conversion.AutoCRLF == "true", d.Conversion.CRLF:
				expanded = append(expanded, e)
			}
		})
		if err != nil {
			return nil, err
		}
		if len(filtered) > 0 {
			d.warn("agents and checks see %s as committed, since no git filter runs for them", summarize(filtered))
		}
		if large, err = d.largeFiles(ctx, large); err != nil {
			return nil, err
		}
		expanded, err = pass(ctx, c.converting, c.raw, expanded)
		return append(large, expanded...), err
	})
}

// inward returns files, which are edits to tree, as git would record them. One
// with a filter stays as it is, unless it is content of the base's LFS files.
func (d treeConverter) inward(ctx context.Context, tree string, files []entry) ([]entry, error) {
	return d.convert(ctx, files, func(c converter, files []entry) ([]entry, error) {
		var pointers, plain []entry
		err := c.eachTreatment(ctx, files, func(e entry, t treatment) {
			if pointer := d.Pointers[e.ID]; t.filter == "lfs" && pointer != "" {
				pointers = append(pointers, entry{Path: e.Path, Mode: e.Mode, ID: pointer})
			} else if t.filter == "" {
				plain = append(plain, e)
			}
		})
		if err != nil {
			return nil, err
		}
		// Under text=auto, git leaves a file alone that it already has with CRLF.
		var before []entry
		for chunk := range slices.Chunk(paths(plain), 40) { // of up to maxPath bytes each
			err := d.store.Env("GIT_LITERAL_PATHSPECS=1").Each(ctx, func(line string) {
				if header, name, _ := strings.Cut(line, "\t"); strings.HasPrefix(header, "100") {
					before = append(before, listed(header, name))
				}
			}, append([]string{"ls-tree", "-z", tree, "--"}, chunk...)...)
			if err != nil {
				return nil, err
			}
		}
		if err := setIndex(ctx, c.converting, before); err != nil {
			return nil, err
		}
		normal, err := pass(ctx, c.raw, c.converting, plain)
		// Git refuses a file that is not in its working-tree-encoding. Such a one is
		// kept as written, since an edit must not be lost.
		if proc.ExitCode(err) > 0 && encodingRefusal().MatchString(err.Error()) {
			for _, e := range plain {
				one, err := readBack(ctx, c.converting, []entry{e})
				if err != nil && !encodingRefusal().MatchString(err.Error()) {
					return nil, err
				}
				normal = append(normal, one...)
			}
			err = nil
		}
		return append(pointers, normal...), err
	})
}

// pass checks files out with one git and adds them with another.
func pass(ctx context.Context, out, in git.Runner, files []entry) ([]entry, error) {
	if len(files) == 0 {
		return nil, nil
	}
	if err := setIndex(ctx, out, files); err != nil {
		return nil, err
	}
	if err := out.Stdin(git.Terminated(paths(files), "\x00")).
		Run(ctx, "checkout-index", "--force", "-z", "--stdin"); err != nil {
		return nil, err
	}
	return readBack(ctx, in, files)
}

// readBack adds files from disk, and returns those that got another id.
func readBack(ctx context.Context, in git.Runner, files []entry) ([]entry, error) {
	ids := make(map[string]string, len(files))
	for _, e := range files {
		ids[e.Path] = e.ID
	}
	added, err := addFiles(ctx, in, paths(files))
	return slices.DeleteFunc(added, func(e entry) bool { return ids[e.Path] == "" || ids[e.Path] == e.ID }), err
}

// A treatment is what a file's attributes ask for.
type treatment struct {
	filter  string
	expands bool // in a checkout, whatever the user's settings
}

func (c converter) eachTreatment(ctx context.Context, files []entry, visit func(entry, treatment)) error {
	asked := []string{"filter", "eol", "ident", "working-tree-encoding"}
	var t treatment
	fields := 0 // for each file and attribute: path, name, value
	return c.converting.Stdin(git.Terminated(paths(files), "\x00")).Each(ctx, func(value string) {
		answer := fields / 3
		fields++
		if fields%3 != 0 {
			return
		}
		switch name := asked[answer%len(asked)]; {
		case value == "unspecified", value == "unset":
		case name == "filter":
			t.filter = value
		case name != "eol", value == "crlf":
			t.expands = true
		}
		if answer%len(asked) == len(asked)-1 {
			visit(files[answer/len(asked)], t)
			t = treatment{}
		}
	}, append([]string{"check-attr", "--cached", "-z", "--stdin"}, asked...)...)
}

func setIndex(ctx context.Context, in git.Runner, entries []entry) error {
	if len(entries) == 0 {
		return nil
	}
	records := make([]string, len(entries))
	for i, e := range entries {
		records[i] = e.Mode + " " + e.ID + "\t" + e.Path
	}
	return in.Stdin(git.Terminated(records, "\x00")).Run(ctx, "update-index", "-z", "--index-info")
}

// addFiles adds files from disk to an index, and returns all that it then has.
func addFiles(ctx context.Context, in git.Runner, names []string) (entries []entry, err error) {
	if err := in.Stdin(git.Terminated(names, "\x00")).
		Run(ctx, "update-index", "--add", "--replace", "-z", "--stdin"); err != nil {
		return nil, err
	}
	err = in.Each(ctx, func(line string) {
		header, name, _ := strings.Cut(line, "\t")
		fields := strings.Fields(header) // mode id stage
		entries = append(entries, entry{Path: name, Mode: fields[0], ID: fields[1]})
	}, "ls-files", "-z", "--stage")
	return entries, err
}

func paths(entries []entry) []string {
	names := make([]string, len(entries))
	for i, e := range entries {
		names[i] = e.Path
	}
	return names
}
