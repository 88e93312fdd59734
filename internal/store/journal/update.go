package journal

import "context"

// Update appends the record that decide makes of a subject's entries, or nothing
// if it has no Kind. decide runs again whenever another writer came first, so
// a limit that it keeps holds across processes.
func (j *Journal) Update(ctx context.Context, subject string, decide func([]Entry) (Record, error)) error {
	for {
		entries, err := j.Entries(ctx, subject)
		if err != nil {
			return err
		}
		record, err := decide(entries)
		if err != nil || record.Kind == "" {
			return err
		}
		var last int64
		if len(entries) > 0 {
			last = entries[len(entries)-1].Seq
		}
		if first, err := j.AppendAfter(ctx, subject, last, record); first || err != nil {
			return err
		}
	}
}
