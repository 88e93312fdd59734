package workspace

import (
	"bytes"
	"encoding/binary"
	"io"
	"path"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// A wideEncoding has code units of more than one byte, so git takes its text for binary.
type wideEncoding struct {
	name  string
	width int
	order binary.ByteOrder
}

var wideEncodings = []wideEncoding{
	{name: "UTF-32LE", width: 4, order: binary.LittleEndian},
	{name: "UTF-32BE", width: 4, order: binary.BigEndian},
	{name: "UTF-16LE", width: 2, order: binary.LittleEndian},
	{name: "UTF-16BE", width: 2, order: binary.BigEndian},
}

// asText returns a file as a person should read it, and the name of its
// encoding if it had to be decoded. It reports false for binary data.
func asText(data []byte) (text []byte, encoding string, ok bool) {
	if !bytes.Contains(data, []byte{0}) && mostlyText(data) {
		return data, "", true
	}
	best := 0
	for _, e := range wideEncodings {
		if decoded, score := e.decode(data); score > best {
			text = decoded
			encoding = e.name
			best = score
		}
	}
	if best > 0 && !hasNarrowText(data) {
		return text, encoding, true
	}
	return data, "", mostlyText(data)
}

// decode returns data as UTF-8, and a score that is 0 unless data is text in this encoding.
func (e wideEncoding) decode(data []byte) (text []byte, score int) {
	if len(data)%e.width != 0 {
		return nil, 0
	}
	var marked bool
	var runes, ascii, spaces, odd int
	for i := 0; i < len(data); i += e.width {
		r := rune(e.order.Uint16(data[i:]))
		if e.width == 4 {
			r = rune(e.order.Uint32(data[i:]))
		} else if utf16.IsSurrogate(r) && i+4 <= len(data) {
			if pair := utf16.DecodeRune(r, rune(e.order.Uint16(data[i+2:]))); pair != utf8.RuneError {
				r, i = pair, i+2
			}
		}
		switch {
		case !utf8.ValidRune(r) || r == 0xfffe:
			return nil, 0
		case r == '\ufeff' && i == 0:
			marked = true
		case r == ' ' || r == '\n':
			ascii, spaces = ascii+1, spaces+1
		case isControl(r) || unicode.Is(unicode.Co, r):
			odd++
		case r < utf8.RuneSelf:
			ascii++
		}
		text, runes = utf8.AppendRune(text, r), runes+1
	}
	switch {
	case odd > runes/10:
		return nil, 0
	case marked:
		return text, len(data) + e.width // above any guess
	case ascii*2 > runes, spaces*100 > runes && ascii > 1:
		return text, ascii
	}
	return nil, 0
}

// hasNarrowText reports whether data holds a stretch of one-byte text, which
// decoding would disguise as Chinese. Kana also look like ASCII, with every
// other byte a '0', and no space or punctuation between them.
func hasNarrowText(data []byte) bool {
	const stretch = 12
	length, marks := 0, 0
	for _, c := range data {
		if c >= utf8.RuneSelf || isControl(rune(c)) {
			length, marks = 0, 0
			continue
		}
		length++
		if c < '0' {
			marks++
		}
		if length >= stretch && marks >= 2 || length >= 8*stretch {
			return true
		}
	}
	return false
}

// mostlyText allows for stray NULs, for the NULs of damaged UTF-16, and for the accents of Latin-1.
func mostlyText(data []byte) bool {
	nuls := 0
	controls := 0
	invalid := 0
	for rest := data; len(rest) > 0; {
		r, size := utf8.DecodeRune(rest)
		switch {
		case r == 0:
			nuls++
		case r == utf8.RuneError && size == 1:
			invalid++
		case isControl(r):
			controls++
		}
		rest = rest[size:]
	}
	others := len(data) - nuls
	return nuls <= 2*others && controls <= others/10 && invalid <= 2+others/5
}

func isControl(r rune) bool {
	return unicode.IsControl(r) && r != '\n' && r != '\r' && r != '\t' && r != '\f' && r != '\x1b'
}

// withoutNULs drops NUL bytes, which makes ASCII in any wide encoding searchable, at any offset.
type withoutNULs struct{ in io.Reader }

func (w withoutNULs) Read(p []byte) (int, error) {
	for {
		n, err := w.in.Read(p)
		kept := 0
		for _, c := range p[:n] {
			if c != 0 {
				p[kept] = c
				kept++
			}
		}
		if kept > 0 || n == 0 || err != nil {
			return kept, err
		}
	}
}

// assetHead is how much of a file isAsset needs.
const assetHead = 16

// assetSignatures gives the first bytes of images, fonts, sounds, videos and
// documents, with ? for any byte. Archives and programs are left out, since they hold code.
var assetSignatures = []struct {
	extensions string
	starts     []string
}{
	// Images often carry the extension of another image format.
	{extensions: ".png .apng .jpg .jpeg .gif .webp .bmp .ico .cur .icns .tif .tiff .psd .jxl", starts: []string{
		"\x89PNG\r\n\x1a\n",
		"\xff\xd8\xff",
		"GIF87a",
		"GIF89a",
		"RIFF????WEBP",
		"BM????\x00\x00\x00\x00",
		"\x00\x00\x01\x00",
		"\x00\x00\x02\x00",
		"icns\x00",
		"II*\x00",
		"MM\x00*",
		"8BPS\x00",
		"\xff\x0a",
		"\x00\x00\x00\x0cJXL ",
	}},
	{extensions: ".avif .heic .heif .mp4 .m4a .m4v .mov", starts: []string{"\x00???ftyp"}},
	{
		extensions: ".woff .woff2 .ttf .otf .ttc",
		starts:     []string{"wOFF", "wOF2", "\x00\x01\x00\x00", "OTTO\x00", "true\x00", "ttcf\x00"},
	},
	{
		extensions: ".eot",
		starts:     []string{"????????\x00\x00\x01\x00", "????????\x01\x00\x02\x00", "????????\x02\x00\x02\x00"},
	},
	{
		extensions: ".mp3 .aac",
		starts:     []string{"ID3", "\xff\xfb", "\xff\xfa", "\xff\xf3", "\xff\xf2", "\xff\xf1", "\xff\xf9"},
	},
	{extensions: ".wav .avi .flac .ogg .oga .ogv .opus .webm .mkv", starts: []string{
		"RIFF????WAVE", "RIFF????AVI ", "fLaC", "OggS\x00", "\x1a\x45\xdf\xa3",
	}},
	{extensions: ".pdf", starts: []string{"%PDF-"}},
	{extensions: ".glb", starts: []string{"glTF\x02\x00"}},
}

// isAsset reports whether a file is an asset by both its name and its first bytes.
func isAsset(name string, head []byte) bool {
	extension := strings.ToLower(path.Ext(name))
	for _, kind := range assetSignatures {
		if extension == "" || !strings.Contains(kind.extensions+" ", extension+" ") {
			continue
		}
		for _, start := range kind.starts {
			if startsLike(head, start) {
				return true
			}
		}
	}
	return false
}

func startsLike(head []byte, pattern string) bool {
	for i := range len(pattern) {
		if i == len(head) || pattern[i] != '?' && pattern[i] != head[i] {
			return false
		}
	}
	return true
}
