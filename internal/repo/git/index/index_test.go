package index

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

const emptyBlob = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391"

func indexOf(tb testing.TB, paths ...string) *Index {
	tb.Helper()
	x := New("sha1")
	for _, path := range paths {
		e, err := NewEntry(path, "100644", emptyBlob)
		if err != nil {
			tb.Fatal(err)
		}
		x.Edit(nil, []Entry{e})
	}
	return x
}

func encoded(tb testing.TB, x *Index) (file string, data []byte) {
	tb.Helper()
	file = filepath.Join(tb.TempDir(), "index")
	if err := x.Write(file); err != nil {
		tb.Fatal(err)
	}
	data, err := os.ReadFile(file)
	if err != nil {
		tb.Fatal(err)
	}
	return file, data
}

func TestEveryDamagedByteIsNoticed(t *testing.T) {
	file, data := encoded(t, indexOf(t, "a", "d/b"))
	if _, err := Read(file, "sha1"); err != nil {
		t.Fatal(err)
	}
	for i := range data {
		data[i] ^= 1
		damaged := filepath.Join(t.TempDir(), "index")
		if err := os.WriteFile(damaged, data, 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := Read(damaged, "sha1"); err == nil {
			t.Errorf("a change to byte %d was not noticed", i)
		}
		data[i] ^= 1
	}
}

// The entry has the file's own times but other content, as after two writes in one tick of the clock.
func TestAFileAsYoungAsTheIndexIsRead(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "a"), []byte("other"), 0o600); err != nil {
		t.Fatal(err)
	}
	var stat unix.Stat_t
	if err := unix.Lstat(filepath.Join(dir, "a"), &stat); err != nil {
		t.Fatal(err)
	}
	x := indexOf(t, "a")
	record := []byte(x.entries[0].record)
	for at, value := range map[int]uint32{
		atChanged: uint32(stat.Ctim.Sec), atChanged + 4: uint32(stat.Ctim.Nsec),
		atModified: uint32(stat.Mtim.Sec), atModified + 4: uint32(stat.Mtim.Nsec),
		atInode: uint32(stat.Ino), atSize: uint32(stat.Size),
	} {
		binary.BigEndian.PutUint32(record[at:], value)
	}
	x.entries[0].record = string(record)
	for age, want := range map[time.Duration]int{0: 1, time.Nanosecond: 0} {
		x.written = time.Unix(stat.Ctim.Unix()).Add(age)
		if changed, err := x.Changed(t.Context(), dir); err != nil || len(changed) != want {
			t.Errorf("with an index that is %v younger: %d changed, %v; want %d", age, len(changed), err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	_, data := encoded(f, indexOf(f, "a", "a.b", "d/b", "d/e/"+strings.Repeat("x", 40)))
	f.Add(string(data[:len(data)-20]))
	f.Fuzz(func(t *testing.T, body string) {
		x := New("sha1")
		if !x.parse(body) {
			return
		}
		file, _ := encoded(t, x)
		again, err := Read(file, "sha1")
		if err != nil || !slices.Equal(again.entries, x.entries) {
			t.Errorf("the index changed on being written: %v", err)
		}
	})
}
