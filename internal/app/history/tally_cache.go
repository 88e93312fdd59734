package history

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/gob"
	"errors"
	"time"

	"github.com/landrail/landrail/internal/report/stats"
	"github.com/landrail/landrail/internal/run"
)

// tallyCache holds every run, so it is in gob, which is read several times faster than JSON.
// Damage to gob can read as other numbers, so the file begins with the SHA-256 of the rest.
var tallyCache = cacheFormat[stats.Tally]{
	file:    "tallies.gob",
	version: 1,
	encode: func(file stored[stats.Tally]) ([]byte, error) {
		var body bytes.Buffer
		err := gob.NewEncoder(&body).Encode(file)
		sum := sha256.Sum256(body.Bytes())
		return append(sum[:], body.Bytes()...), err
	},
	decode: func(data []byte) (file stored[stats.Tally], err error) {
		if len(data) < sha256.Size || sha256.Sum256(data[sha256.Size:]) != [sha256.Size]byte(data) {
			return file, errors.New("the tallies do not match their checksum")
		}
		err = gob.NewDecoder(bytes.NewReader(data[sha256.Size:])).Decode(&file)
		return file, err
	},
}

// tally returns a run's tally. It replays the run unless cache, which may be nil, has it.
func (svc *Service) tally(ctx context.Context, cache *runCache[stats.Tally], id string) (stats.Tally, error) {
	if tally, known := cache.get(id); known {
		return tally, nil
	}
	tally, err := stats.Count(func(visit func(time.Time, run.Event, run.State)) error {
		return svc.Engine().Replay(ctx, id, visit)
	})
	if err == nil {
		cache.put(id, tally)
	}
	return tally, err
}
