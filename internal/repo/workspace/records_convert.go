package workspace

import (
	"github.com/landrail/landrail/internal/repo"
)

// This file converts between the types that the package works with and the stored records of records.go.

func loadWorkState(file string) (workState, error) {
	record, err := load[workRecord](file)
	return record.value(), err
}

func loadCopyState(file string) (copyState, error) {
	record, err := load[copyRecord](file)
	return record.value(), err
}

func loadSnapshot(file string) (Snapshot, error) {
	record, err := load[snapshotRecord](file)
	return record.value(), err
}

func loadKeptWork(file string) (keptWork, error) {
	record, err := load[keptRecord](file)
	return record.value(), err
}

func loadSurvey(file string) (survey, error) {
	record, err := load[surveyRecord](file)
	return record.value(), err
}

func loadSetup(file string) (Setup, error) {
	record, err := load[setupRecord](file)
	return record.value(), err
}

func recordWorkState(v workState) workRecord {
	return workRecord{
		Run:       v.Run,
		Base:      recordBase(v.Base),
		View:      viewRecord(v.View),
		Ignores:   v.Ignores,
		Given:     recordSplit(v.Given),
		Unsaved:   v.Unsaved,
		Saved:     recordSplit(v.Saved),
		Left:      leftoversRecord(v.Left),
		Start:     v.Start,
		IndexTime: v.IndexTime,
		Settled:   v.Settled,
	}
}

func (r workRecord) value() workState {
	return workState{
		Run:       r.Run,
		Base:      r.Base.value(),
		View:      repo.View(r.View),
		Ignores:   r.Ignores,
		Given:     r.Given.value(),
		Unsaved:   r.Unsaved,
		Saved:     r.Saved.value(),
		Left:      leftovers(r.Left),
		Start:     r.Start,
		IndexTime: r.IndexTime,
		Settled:   r.Settled,
	}
}

func recordCopyState(v copyState) copyRecord {
	return copyRecord{
		Base:  recordBase(v.Base),
		View:  viewRecord(v.View),
		Given: recordSplit(v.Given),
		Stamp: v.Stamp,
	}
}

func (r copyRecord) value() copyState {
	return copyState{
		Base:  r.Base.value(),
		View:  repo.View(r.View),
		Given: r.Given.value(),
		Stamp: r.Stamp,
	}
}

func recordSnapshot(v Snapshot) snapshotRecord {
	return snapshotRecord{
		Tree:    v.Tree,
		Dropped: v.Dropped,
		Asides:  convertAll(v.Asides, recordAside),
	}
}

func (r snapshotRecord) value() Snapshot {
	return Snapshot{
		Tree:    r.Tree,
		Dropped: r.Dropped,
		Asides:  convertAll(r.Asides, asideRecord.value),
	}
}

func recordKeptWork(v keptWork) keptRecord {
	return keptRecord{
		Base:    v.Base,
		Ignored: convertAll(v.Ignored, recordEntry),
		Git:     recordSavedGit(v.Git),
		Asides:  convertAll(v.Asides, recordAside),
	}
}

func (r keptRecord) value() keptWork {
	return keptWork{
		Base:    r.Base,
		Ignored: convertAll(r.Ignored, entryRecord.value),
		Git:     r.Git.value(),
		Asides:  convertAll(r.Asides, asideRecord.value),
	}
}

func recordSurvey(v survey) surveyRecord {
	return surveyRecord{
		Base:         recordSplit(v.Base),
		Dependencies: v.Dependencies,
		Tag:          v.Tag,
		Shape:        recordShape(v.Shape),
		Top:          v.Top,
	}
}

func (r surveyRecord) value() survey {
	return survey{
		Base:         r.Base.value(),
		Dependencies: r.Dependencies,
		Tag:          r.Tag,
		Shape:        r.Shape.value(),
		Top:          r.Top,
	}
}

func recordSetup(v Setup) setupRecord {
	return setupRecord{
		Tree:      v.Tree,
		Layers:    v.Layers,
		Installed: convertAll(v.Installed, recordOutput),
		Built:     convertAll(v.Built, recordOutput),
		Discarded: v.Discarded,
		ID:        v.ID,
		Reads:     readsRecord(v.Reads),
		Denied:    v.Denied,
		AgentCode: v.AgentCode,
	}
}

func (r setupRecord) value() Setup {
	return Setup{
		Tree:      r.Tree,
		Layers:    r.Layers,
		Installed: convertAll(r.Installed, outputRecord.value),
		Built:     convertAll(r.Built, outputRecord.value),
		Discarded: r.Discarded,
		ID:        r.ID,
		Reads:     Reads(r.Reads),
		Denied:    r.Denied,
		AgentCode: r.AgentCode,
	}
}

func recordBase(v repo.Base) baseRecord {
	return baseRecord{
		Commit:      v.Commit,
		Tree:        v.Tree,
		Branch:      v.Branch,
		Uncommitted: v.Uncommitted,
		Dirty:       v.Dirty,
		Filtered:    v.Filtered,
		Plain:       v.Plain,
		Stacked:     v.Stacked,
		Conversion:  conversionRecord(v.Conversion),
	}
}

func (r baseRecord) value() repo.Base {
	return repo.Base{
		Commit:      r.Commit,
		Tree:        r.Tree,
		Branch:      r.Branch,
		Uncommitted: r.Uncommitted,
		Dirty:       r.Dirty,
		Filtered:    r.Filtered,
		Plain:       r.Plain,
		Stacked:     r.Stacked,
		Conversion:  repo.Conversion(r.Conversion),
	}
}

func recordSplit(v split) splitRecord {
	return splitRecord{
		Full:    v.Full,
		Visible: v.Visible,
		Hidden:  convertAll(v.Hidden, recordEntry),
		Filled:  v.Filled,
	}
}

func (r splitRecord) value() split {
	return split{
		Full:    r.Full,
		Visible: r.Visible,
		Hidden:  convertAll(r.Hidden, entryRecord.value),
		Filled:  r.Filled,
	}
}

func recordEntry(v entry) entryRecord { return entryRecord(v) }

func (r entryRecord) value() entry { return entry(r) }

func recordAside(v repo.Aside) asideRecord {
	return asideRecord{
		Kind:  string(v.Kind),
		Name:  v.Name,
		Tree:  v.Tree,
		Paths: v.Paths,
	}
}

func (r asideRecord) value() repo.Aside {
	return repo.Aside{
		Kind:  repo.AsideKind(r.Kind),
		Name:  r.Name,
		Tree:  r.Tree,
		Paths: r.Paths,
	}
}

func recordSavedGit(v savedGit) gitRecord {
	return gitRecord{
		Start:   v.Start,
		Refs:    recordAgentRefs(v.Refs),
		Objects: v.Objects,
	}
}

func (r gitRecord) value() savedGit {
	return savedGit{
		Start:   r.Start,
		Refs:    r.Refs.value(),
		Objects: r.Objects,
	}
}

func recordAgentRefs(v agentRefs) refsRecord {
	return refsRecord{
		Head:  v.Head,
		Refs:  v.Refs,
		Stash: convertAll(v.Stash, recordStashEntry),
	}
}

func (r refsRecord) value() agentRefs {
	return agentRefs{
		Head:  r.Head,
		Refs:  r.Refs,
		Stash: convertAll(r.Stash, stashRecord.value),
	}
}

func recordStashEntry(v stashEntry) stashRecord { return stashRecord(v) }

func (r stashRecord) value() stashEntry { return stashEntry(r) }

func recordShape(v shape) shapeRecord {
	return shapeRecord{
		Conversion: conversionRecord(v.Conversion),
		Attributes: convertAll(v.Attributes, recordEntry),
		Submodules: convertAll(v.Submodules, recordEntry),
		Inward:     v.Inward,
		Outward:    v.Outward,
		Pointers:   v.Pointers,
		LargeBytes: v.LargeBytes,
		Missing:    v.Missing,
		Excluded:   v.Excluded,
		Warnings:   v.Warnings,
		Awaited:    v.Awaited,
	}
}

func (r shapeRecord) value() shape {
	return shape{
		Conversion: repo.Conversion(r.Conversion),
		Attributes: convertAll(r.Attributes, entryRecord.value),
		Submodules: convertAll(r.Submodules, entryRecord.value),
		Inward:     r.Inward,
		Outward:    r.Outward,
		Pointers:   r.Pointers,
		LargeBytes: r.LargeBytes,
		Missing:    r.Missing,
		Excluded:   r.Excluded,
		Warnings:   r.Warnings,
		Awaited:    r.Awaited,
	}
}

func recordOutput(v Output) outputRecord { return outputRecord(v) }

func (r outputRecord) value() Output { return Output(r) }

// convertAll converts each element, and keeps a nil slice nil.
func convertAll[From, To any](all []From, convert func(From) To) []To {
	if all == nil {
		return nil
	}
	converted := make([]To, len(all))
	for i, one := range all {
		converted[i] = convert(one)
	}
	return converted
}
