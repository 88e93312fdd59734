package land

import (
	"testing"

	"github.com/landrail/landrail/internal/testenv/recordtest"
)

// A line may be added to a file in testdata/records, but none may change or go.
func TestStoredFieldsKeepTheirNamesAndTypes(t *testing.T) {
	recordtest.Match(t, "testdata/records/journal.txt", recordtest.Filled[journalRecord]())
	recordtest.Match(t, "testdata/records/receipt.txt", recordtest.Filled[receiptRecord]())
}

func TestTheJournalRecordHoldsEveryField(t *testing.T) {
	recordtest.RoundTrip(t, recordJournal, journalRecord.value)
}

// Release 43efba1 wrote each .gob file, and the .txt file beside it that says what it holds.
func TestRecordsOfAnEarlierReleaseOpenWhole(t *testing.T) {
	const dir = "testdata/records/43efba1/"
	var landing journalRecord
	_, err := readRecord(dir+"journal.gob", &landing, &landing.Version)
	must(t, err)
	recordtest.Match(t, dir+"journal.txt", landing)

	var receipt receiptRecord
	_, err = readRecord(dir+"receipt.gob", &receipt, &receipt.Version)
	must(t, err)
	recordtest.Match(t, dir+"receipt.txt", receipt)
}
