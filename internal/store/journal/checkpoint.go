package journal

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/landrail/landrail/internal/base/fault"
	"github.com/landrail/landrail/internal/base/privatefs"
	"github.com/landrail/landrail/internal/store/sign"
)

// Namespace keeps a checkpoint's signature from serving as any other.
const Namespace = "landrail-journal"

const (
	checkpointFile    = "checkpoints.jsonl"
	checkpointVersion = 1
)

// A checkpoint is a signed Link. They are kept outside the database and only
// appended to, so a later one never covers up what an earlier one would show.
type checkpoint struct {
	Version int `json:"version"`
	Link
	Signature string `json:"signature"`
}

func (c checkpoint) message() []byte {
	return fmt.Appendf(nil, "landrail checkpoint %d\n%d\n%s\n", c.Version, c.Seq, c.Hash)
}

// CheckpointPath is the file of the checkpoints of the journal in dir.
func CheckpointPath(dir string) string { return filepath.Join(dir, checkpointFile) }

// Checkpoint signs head and appends it in dir. A journal's first one is of the
// zero Link, and shows later that the file was not started afresh.
func Checkpoint(dir string, signer *sign.Signer, head Link) (err error) {
	point := checkpoint{Version: checkpointVersion, Link: head}
	point.Signature, err = signer.Sign(Namespace, point.message())
	if err != nil {
		return err
	}
	line, err := json.Marshal(point)
	if err != nil {
		return err
	}
	file, err := privatefs.Open(CheckpointPath(dir), os.O_WRONLY|os.O_APPEND)
	if err != nil {
		return err
	}
	// The first newline ends a line that a power cut tore.
	if _, err = fmt.Fprintf(file, "\n%s\n", line); err == nil && head.Seq == 0 {
		err = file.Sync() // any later one may be lost: its entries then count as unsigned
	}
	return errors.Join(err, file.Close())
}

// An Audit is what a sound journal amounts to.
type Audit struct {
	Entries     int64  `json:"entries"`
	Head        string `json:"head"`
	Checkpoints int    `json:"checkpoints"`
	// Unsigned counts the entries after the last checkpoint: those of a command that still runs, or was killed.
	Unsigned int64 `json:"unsigned_entries"`
	// Torn counts the lines among the checkpoints that could not be read.
	Torn int `json:"unreadable_checkpoints"`
}

// Audit checks the chain, and holds it to the checkpoints.
func (j *Journal) Audit(ctx context.Context, checkpoints io.Reader, trust sign.Trust) (audit Audit, err error) {
	var signed []Link
	var last int64
	var begun bool
	lines := bufio.NewScanner(checkpoints)
	for n := 1; lines.Scan() && ctx.Err() == nil; n++ {
		var point checkpoint
		switch {
		case len(lines.Bytes()) == 0:
			continue
		case json.Unmarshal(lines.Bytes(), &point) != nil:
			audit.Torn++
			continue
		case point.Version > checkpointVersion:
			return audit, fault.TooNew("the checkpoint on line %d has format %d", n, point.Version)
		}
		if _, err := trust.Identify(Namespace, point.message(), point.Signature); err != nil {
			return audit, broken("the checkpoint on line %d does not hold: %v", n, err)
		}
		signed = append(signed, point.Link)
		last = max(last, point.Seq)
		begun = begun || point.Seq == 0
	}
	if err := lines.Err(); err != nil {
		return audit, broken("the checkpoints cannot be read: %v", err)
	}
	head, err := j.Check(ctx, signed)
	if err != nil {
		return audit, err
	}
	if !begun && head.Seq > 0 {
		return audit, broken(
			"the journal's first checkpoint is missing, so checkpoints were removed and the entries may have " +
				"been rewritten",
		)
	}
	audit.Entries = head.Seq
	audit.Head = head.Hash
	audit.Checkpoints = len(signed)
	audit.Unsigned = head.Seq - last
	return audit, nil
}
