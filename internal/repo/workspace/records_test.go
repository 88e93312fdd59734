package workspace

import (
	"testing"

	"github.com/landrail/landrail/internal/testenv/recordtest"
)

// A line may be added to a file in testdata/records, but none may change or go.
func TestStoredFieldsKeepTheirNamesAndTypes(t *testing.T) {
	for name, record := range map[string]any{
		"work":       recordtest.Filled[workRecord](),
		"copy":       recordtest.Filled[copyRecord](),
		"snapshot":   recordtest.Filled[snapshotRecord](),
		"kept":       recordtest.Filled[keptRecord](),
		"survey":     recordtest.Filled[surveyRecord](),
		"setup":      recordtest.Filled[setupRecord](),
		"clean":      recordtest.Filled[cleanRecord](),
		"pack":       recordtest.Filled[packRecord](),
		"dependency": recordtest.Filled[dependencyRecord](),
	} {
		recordtest.Match(t, "testdata/records/"+name+".txt", record)
	}
}

func TestRecordsHoldEveryField(t *testing.T) {
	recordtest.RoundTrip(t, recordWorkState, workRecord.value)
	recordtest.RoundTrip(t, recordCopyState, copyRecord.value)
	recordtest.RoundTrip(t, recordSnapshot, snapshotRecord.value)
	recordtest.RoundTrip(t, recordKeptWork, keptRecord.value)
	recordtest.RoundTrip(t, recordSurvey, surveyRecord.value)
	recordtest.RoundTrip(t, recordSetup, setupRecord.value)
}

// Release 43efba1 wrote each .gob file, and the .txt file beside it that says what it holds.
func TestRecordsOfAnEarlierReleaseOpenWhole(t *testing.T) {
	const dir = "testdata/records/43efba1/"
	recordtest.Match(t, dir+"work.txt", must(load[workRecord](dir+"work.gob")))
	recordtest.Match(t, dir+"snapshot.txt", must(load[snapshotRecord](dir+"snapshot.gob")))
	recordtest.Match(t, dir+"survey.txt", must(load[surveyRecord](dir+"survey.gob")))
	recordtest.Match(t, dir+"setup.txt", must(load[setupRecord](dir+"setup.gob")))
	recordtest.Match(t, dir+"clean.txt", must(load[cleanRecord](dir+"clean.gob")))
	recordtest.Match(t, dir+"pack.txt", must(load[packRecord](dir+"pack.gob")))

	if work := must(loadWorkState(dir + "work.gob")); !work.Unsaved || work.Run != ".Run" {
		t.Errorf("the unsaved edits of an earlier release would be lost: %+v", work)
	}
}
