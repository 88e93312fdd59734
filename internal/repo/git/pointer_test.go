package git

import (
	"fmt"
	"strings"
	"testing"
)

func FuzzReadPointer(f *testing.F) {
	text := "version https://git-lfs.github.com/spec/v1\noid sha256:" + strings.Repeat("a", 64) + "\nsize 12\n"
	for seed, want := range map[string]bool{
		text: true, strings.ReplaceAll(text, "\n", "\r\n"): true,
		text + "more": false, strings.Replace(text, "aaa", "../", 1): false, text + strings.Repeat(" ", maxPointer): false, "": false,
	} {
		if _, ok, err := ReadPointer(strings.NewReader(seed)); ok != want || err != nil {
			f.Errorf("%q: got %v, %v", seed, ok, err)
		}
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		pointer, ok, err := ReadPointer(strings.NewReader(text))
		if err != nil || ok && (len(pointer.OID) != 64 || strings.Trim(pointer.OID, "0123456789abcdef") != "" || !strings.Contains(text, fmt.Sprint(pointer.Size))) {
			t.Fatalf("got %+v, %v", pointer, err)
		}
	})
}
