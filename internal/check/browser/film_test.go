package browser

import (
	"bytes"
	"encoding/json"
	"image"
	"image/png"
	"slices"
	"testing"

	"github.com/landrail/landrail/internal/config"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func square(t testing.TB, side int) []byte {
	var data bytes.Buffer
	must(t, png.Encode(&data, image.NewGray(image.Rect(0, 0, side, side))))
	return data.Bytes()
}

func framed(t testing.TB, scenario int, image []byte) []byte {
	line, err := json.Marshal(frame{scenario, image})
	must(t, err)
	return append(line, '\n')
}

func filmOf(output []byte) *Screenshots {
	size := config.Viewport{Width: 200, Height: 200}
	film := &Screenshots{Check: config.Browser{Screenshots: true, Scenarios: []config.Scenario{{Name: "a", Viewport: size}, {Name: "b", Viewport: size}}}}
	_, _ = film.Write(output)
	return film
}

func TestFilmKeepsOnlyWholeImagesOfTheRightSize(t *testing.T) {
	good := square(t, 200)
	for name, second := range map[string][]byte{
		"words":            []byte("hello\n"),
		"no PNG":           framed(t, 1, []byte("<svg onload=alert(1)>")),
		"cut short":        framed(t, 1, good[:len(good)-20]),
		"another size":     framed(t, 1, square(t, 201)),
		"too large":        framed(t, 1, append(slices.Clone(good), make([]byte, maxImage)...)),
		"the same again":   framed(t, 0, good),
		"no such scenario": framed(t, 2, good),
	} {
		shots, err := filmOf(slices.Concat(framed(t, 0, good), second)).Shots()
		if err == nil || len(shots) != 1 || !bytes.Equal(shots[0].PNG, good) {
			t.Errorf("%s: %d shots, error %v", name, len(shots), err)
		}
	}
}

func TestFilmIsBounded(t *testing.T) {
	film := filmOf(make([]byte, 5*maxImage))
	if n, err := film.Write([]byte("more")); n != 4 || err != nil || len(film.kept) != 4*maxImage {
		t.Errorf("wrote %d, %v; kept %d", n, err, len(film.kept))
	}
}

func FuzzFilm(f *testing.F) {
	f.Add(framed(f, 1, square(f, 200)))
	f.Add(framed(f, -1, nil))
	f.Fuzz(func(t *testing.T, output []byte) {
		shots, _ := filmOf(output).Shots()
		for _, shot := range shots {
			_, err := png.Decode(bytes.NewReader(shot.PNG))
			must(t, err)
		}
	})
}
