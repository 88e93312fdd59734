package workspace

import (
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/base/lazyregexp"
	"github.com/landrail/landrail/internal/base/proc"
	"github.com/landrail/landrail/internal/repo"
)

// These find attributes that may convert a file, and those that may do so in a
// checkout. A false match only costs time.
var (
	converting = lazyregexp.New(`\s(text|crlf|eol=|ident|working-tree-encoding=|filter=)`)
	expanding  = lazyregexp.New(`\s(eol=crlf|ident|working-tree-encoding=|filter=)`)
)

// settings reads the user's conversions, and the keys that define their filters.
func (r *Repo) settings(ctx context.Context) (c repo.Conversion, filters []string, err error) {
	found, err := r.user.Fields(ctx, "config", "-z", "--get-regexp",
		`^(filter\..*\.(clean|process|required)|core\.(autocrlf|eol|attributesfile)|lfs\.storage)$`)
	if err != nil && proc.ExitCode(err) != 1 {
		return c, nil, err
	}
	global := filepath.Join(
		cmp.Or(r.host.Get("XDG_CONFIG_HOME"), filepath.Join(r.host.Get("HOME"), ".config")),
		"git",
		"attributes",
	)
	for _, setting := range found {
		switch key, value, hasValue := strings.Cut(setting, "\n"); key {
		case "core.autocrlf":
			c.AutoCRLF = strings.ToLower(value)
			if hasValue && slices.Contains([]string{"", "0", "false", "no", "off"}, c.AutoCRLF) {
				c.AutoCRLF = ""
			} else if c.AutoCRLF != "input" {
				c.AutoCRLF = "true"
			}
		case "core.eol":
			c.CRLF = strings.EqualFold(value, "crlf")
		case "core.attributesfile":
			if global, err = r.user.Line(ctx, "config", "--type=path", "--get", key); err != nil {
				return c, nil, err
			} else if !filepath.IsAbs(global) {
				global = filepath.Join(r.root, global)
			}
		case "lfs.storage":
			c.LFSStorage = value
		default:
			filters = append(filters, key)
		}
	}
	// Git too goes on without a file that it cannot read.
	text, _ := os.ReadFile(global)
	c.Global = string(text)
	text, _ = os.ReadFile(filepath.Join(r.common, "info", "attributes"))
	c.Local = string(text)
	return c, filters, nil
}

// readAttributes finds in which directions files may be converted.
func (d treeConverter) readAttributes(ctx context.Context) error {
	c := d.Conversion
	d.Inward, d.Outward = c.AutoCRLF != "", c.AutoCRLF == "true"
	read := func(text string) {
		converts := converting().MatchString(text)
		d.Inward, d.Outward = d.Inward || converts, d.Outward || converts && c.CRLF || expanding().MatchString(text)
	}
	read(c.Global + c.Local)
	return eachBlob(ctx, d.store, d.Attributes, func(_ entry, _ int64, content io.Reader) error {
		text, err := io.ReadAll(io.LimitReader(content, maxListed))
		read(string(text))
		return err
	})
}
