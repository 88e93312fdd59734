package index

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"iter"
	"sort"
	"strconv"
	"strings"
)

const treesSignature = "TREE"

// A folder is a run of entries whose paths begin with prefix, which is empty or ends in a slash.
type folder struct {
	prefix  string
	entries []Entry
}

// A child is a file of a folder, or one of its subfolders.
type child struct {
	name      string
	file      Entry
	subfolder folder // has no entries for a file
}

func (c child) isFolder() bool { return len(c.subfolder.entries) > 0 }

func (x *Index) top() folder { return folder{prefix: "", entries: x.entries} }

// children yields in the order of a tree object, which is also that of the index.
func (f folder) children() iter.Seq[child] {
	return func(yield func(child) bool) {
		for rest := f.entries; len(rest) > 0; {
			path := rest[0].Path()
			name, _, nested := strings.Cut(path[len(f.prefix):], "/")
			next, count := child{name: name, file: rest[0]}, 1
			if nested {
				prefix := path[:len(f.prefix)+len(name)+1]
				count = sort.Search(len(rest), func(i int) bool { return !strings.HasPrefix(rest[i].Path(), prefix) })
				next = child{name: name, subfolder: folder{prefix: prefix, entries: rest[:count]}}
			}
			if !yield(next) {
				return
			}
			rest = rest[count:]
		}
	}
}

// Tree returns the id of the tree that the index stands for. It stores no object.
func (x *Index) Tree() string { return hex.EncodeToString([]byte(x.treeID(x.top()))) }

func (x *Index) treeID(f folder) string {
	if id, known := x.trees[f.prefix]; known {
		return id
	}
	var object []byte
	for c := range f.children() {
		if c.isFolder() {
			object = fmt.Appendf(object, "40000 %s\x00%s", c.name, x.treeID(c.subfolder))
		} else {
			object = fmt.Appendf(object, "%o %s\x00%s", c.file.mode(), c.name, c.file.rawID())
		}
	}
	sum := x.newHash()
	fmt.Fprintf(sum, "tree %d\x00%s", len(object), object)
	x.trees[f.prefix] = string(sum.Sum(nil))
	return x.trees[f.prefix]
}

// forgetTrees drops the ids of the folders that lead to path.
func (x *Index) forgetTrees(path string) {
	delete(x.trees, "")
	for i := range len(path) {
		if path[i] == '/' {
			delete(x.trees, path[:i+1])
		}
	}
}

// treesExtension returns git's cache of the folders' ids, which spares git in a sandbox from reading every tree.
func (x *Index) treesExtension() []byte {
	nodes := x.appendNode(nil, "", x.top())
	return append(binary.BigEndian.AppendUint32([]byte(treesSignature), uint32(len(nodes))), nodes...)
}

func (x *Index) appendNode(nodes []byte, name string, f folder) []byte {
	var subfolders []child
	for c := range f.children() {
		if c.isFolder() {
			subfolders = append(subfolders, c)
		}
	}
	nodes = fmt.Appendf(nodes, "%s\x00%d %d\n%s", name, len(f.entries), len(subfolders), x.treeID(f))
	for _, c := range subfolders {
		nodes = x.appendNode(nodes, c.name, c.subfolder)
	}
	return nodes
}

// parseTrees reports whether data is the cache of trees and nothing else.
func (x *Index) parseTrees(data string) bool {
	const start = len(treesSignature) + 4
	if len(data) < start || !strings.HasPrefix(data, treesSignature) ||
		int(number(data, len(treesSignature))) != len(data)-start {
		return false
	}
	rest, ok := x.parseNode(data[start:], "")
	return ok && rest == ""
}

// parseNode reads one folder and those below it. A negative count marks a folder whose id is unknown.
func (x *Index) parseNode(data, prefix string) (rest string, ok bool) {
	name, rest, _ := strings.Cut(data, "\x00")
	counts, rest, complete := strings.Cut(rest, "\n")
	entries, below, _ := strings.Cut(counts, " ")
	subfolders, err := strconv.Atoi(below)
	if err != nil || !complete {
		return "", false
	}
	if name != "" {
		prefix += name + "/"
	}
	if !strings.HasPrefix(entries, "-") {
		if len(rest) < x.idSize {
			return "", false
		}
		x.trees[prefix], rest = rest[:x.idSize], rest[x.idSize:]
	}
	for range subfolders {
		if rest, ok = x.parseNode(rest, prefix); !ok {
			return "", false
		}
	}
	return rest, true
}
