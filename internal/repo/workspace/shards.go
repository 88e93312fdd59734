package workspace

import (
	"context"
	"crypto/sha256"
	"fmt"
	"hash/crc32"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/landrail/landrail/internal/base/privatefs"
)

// A tree's blobs are divided among up to maxShards packs, of about shardFiles or fewer each.
const (
	maxShards  = 64
	shardFiles = 4096
)

// packShards leaves exactly the objects of tree in an object folder. Each pack
// is named by its content, so the next tree keeps those that it does not change,
// and yet nothing that it deleted stays readable.
func (r *Repo) packShards(ctx context.Context, objects, tree string) error {
	shards, err := r.shards(ctx, tree)
	if err != nil {
		return err
	}
	packs := filepath.Join(objects, "pack")
	if err := privatefs.Dir(packs); err != nil {
		return err
	}
	if err := removeUnless(objects, func(name string) bool { return name == "pack" }); err != nil {
		return err
	}
	whole := map[string]bool{}
	err = removeUnless(packs, func(name string) bool {
		key, _, _ := strings.Cut(name, "-")
		stem := strings.TrimSuffix(name, filepath.Ext(name))
		keep := shards[key] != "" && has(packs, stem+".pack") && has(packs, stem+".idx")
		whole[key] = whole[key] || keep
		return keep
	})
	if err != nil {
		return err
	}
	var packing errgroup.Group
	packing.SetLimit(runtime.NumCPU())
	for key, ids := range shards {
		if !whole[key] {
			packing.Go(
				func() error { return packAs(ctx, r.store.Stdin(strings.NewReader(ids)), filepath.Join(packs, key)) },
			)
		}
	}
	return packing.Wait()
}

// shards returns lists of the ids in tree, one to a line, by their digests. A
// folder's files stay together. The folders themselves, some of which every
// commit changes, are a list of their own.
func (r *Repo) shards(ctx context.Context, tree string) (map[string]string, error) {
	var folders strings.Builder
	var blobs [maxShards]strings.Builder
	files := 0
	folders.WriteString(tree + "\n")
	err := r.store.Each(ctx, func(line string) {
		header, name, _ := strings.Cut(line, "\t")
		switch id := header[strings.LastIndexByte(header, ' ')+1:]; header[:len(modeFolder)] {
		case modeGitlink:
		case modeFolder:
			folders.WriteString(id + "\n")
		default:
			dir, _ := path.Split(name)
			blobs[crc32.ChecksumIEEE([]byte(dir))%maxShards].WriteString(id + "\n")
			files++
		}
	}, "ls-tree", "-r", "-t", "-z", tree)
	count := 1
	for count < maxShards && count*shardFiles < files {
		count *= 2
	}
	lists := make([]string, count)
	for i := range blobs {
		lists[i%count] += blobs[i].String()
	}
	shards := map[string]string{}
	for _, ids := range append(lists, folders.String()) {
		if ids != "" {
			shards[digestText(ids)] = ids
		}
	}
	return shards, err
}

func digestText(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text)))[:24] }

func removeUnless(dir string, keep func(name string) bool) error {
	entries, err := os.ReadDir(dir)
	for _, e := range entries {
		if err == nil && !keep(e.Name()) {
			err = privatefs.RemoveAll(filepath.Join(dir, e.Name()))
		}
	}
	return err
}
