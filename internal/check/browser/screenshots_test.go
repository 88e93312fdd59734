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

func screenshotsOf(output []byte) *Screenshots {
	size := config.Viewport{Width: 200, Height: 200}
	shots := &Screenshots{Check: config.Browser{Screenshots: true, Scenarios: []config.Scenario{{Name: "a", Viewport: size}, {Name: "b", Viewport: size}}}}
	_, _ = shots.Write(output)
	return shots
}

func TestOnlyWholeImagesOfTheRightSizeAreKept(t *testing.T) {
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
		shots, err := screenshotsOf(slices.Concat(framed(t, 0, good), second)).Shots()
		if err == nil || len(shots) != 1 || !bytes.Equal(shots[0].PNG, good) {
			t.Errorf("%s: %d shots, error %v", name, len(shots), err)
		}
	}
}

func TestScreenshotsAreBounded(t *testing.T) {
	shots := screenshotsOf(make([]byte, 5*maxImage))
	if n, err := shots.Write([]byte("more")); n != 4 || err != nil || len(shots.kept) != 4*maxImage {
		t.Errorf("wrote %d, %v; kept %d", n, err, len(shots.kept))
	}
}

func FuzzScreenshots(f *testing.F) {
	f.Add(framed(f, 1, square(f, 200)))
	f.Add(framed(f, -1, nil))
	f.Fuzz(func(t *testing.T, output []byte) {
		shots, _ := screenshotsOf(output).Shots()
		for _, shot := range shots {
			_, err := png.Decode(bytes.NewReader(shot.PNG))
			must(t, err)
		}
	})
}
