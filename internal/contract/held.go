package contract

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/change"
	"github.com/ponder/ponder/internal/check"
	"github.com/ponder/ponder/projections/text"
	"github.com/ponder/ponder/projections/verify"
)

// Held is everything that one change is held to.
type Held struct {
	// Clauses are the contract's own, then those of the records that the change adds, and then the lasting clauses that
	// it touches. All but the first have an origin.
	Clauses []events.Clause
	// Edits are those to any of these records. EditsAcceptedVia is set if the user has accepted all that could weaken.
	Edits            []events.ClauseEdit
	EditsAcceptedVia events.Channel
	Seals            []events.RecordSeal
	// Unread has the records that cannot be read. Any of them may have a clause that the change breaks.
	Unread []events.LeftOut
}

// IsEmpty reports whether there is nothing to hold the change to.
func (h Held) IsEmpty() bool { return len(h.Clauses)+len(events.Weakening(h.Edits))+len(h.Unread) == 0 }

// RecordPaths returns the files of the contract's record and of all the others.
func (c *Contract) RecordPaths() []string {
	q := c.Query("")
	return slices.Concat(q.Records, q.OtherRecords)
}

// Own returns what a change is held to if the project's other records are left out. survey may be nil.
func (c *Contract) Own(ctx context.Context, survey *change.Survey) Held {
	held := Held{Clauses: slices.Clone(c.Clauses)}
	held.Edits, held.EditsAcceptedVia = c.Edits(ctx, survey)
	if survey != nil {
		held.addSeal(c.Record, c.Clauses, nil, survey)
	}
	return held
}

// Held returns all that a change is held to. survey is that change as the work tree has it, or nil.
func (c *Contract) Held(ctx context.Context, made events.Change, survey *change.Survey) Held {
	shelf := c.others()
	held := c.Own(ctx, survey)
	var added []Record
	lasting := shelf.Lasting()
	if survey != nil {
		before := c.recordsAtBase(ctx, survey)
		added = c.compareRecords(ctx, survey, before, &held)
		keepWidestScope(lasting, before)
	}
	isAdded := func(clause events.Clause) bool {
		return slices.ContainsFunc(added, func(r Record) bool { return r.Path == clause.From.Record })
	}
	touched := c.touched(ctx, slices.DeleteFunc(lasting, isAdded), made)
	if survey != nil {
		held.Seals = nil
		held.addSeal(c.Record, c.Clauses, touched, survey)
	}
	if len(made.Paths) == 0 { // A record that comes with no code is a decision, and claims no work.
		added = nil
	}
	for _, record := range added {
		held.addSeal(record, masked(record.Clauses), touched, survey)
		for _, clause := range shelf.refer(record.Path, masked(record.Clauses)) {
			clause.From.Why = events.PickedAdded
			held.Clauses = append(held.Clauses, clause)
		}
	}
	held.Clauses = append(held.Clauses, touched...)
	for _, record := range shelf.Broken {
		if !record.Withdrawn() {
			held.Unread = append(held.Unread, events.LeftOut{Path: record.Path, Reason: events.UnreadRecord})
		}
	}
	return held
}

// addSeal notes whether the verdict that a record keeps is for a change. It may have been given with the lasting
// clauses that the change touches, or without.
func (h *Held) addSeal(record Record, own, touched []events.Clause, survey *change.Survey) {
	if record.Seal == nil {
		return
	}
	digests := []string{verify.Digest(own), verify.Digest(slices.Concat(own, touched))}
	h.Seals = append(h.Seals, events.RecordSeal{
		Record:  record.Path,
		Outcome: record.Seal.Outcome,
		Judge:   record.Seal.Judge,
		Current: record.Seal.Change == survey.Digest && slices.Contains(digests, record.Seal.Clauses),
	})
}

// touched returns those of some lasting clauses that a change touches. It need not carry them out again, and must only
// not undo them. So each becomes a boundary.
func (c *Contract) touched(ctx context.Context, lasting []events.Clause, made events.Change) (picked []events.Clause) {
	former := c.formerNames(ctx, lasting)
	byCheck := map[string]string{}
	for _, command := range events.ChecksOf(lasting) {
		byCheck[command] = check.BearsOn(command, c.project.Root, made.Paths)
	}
	for _, clause := range lasting {
		isProtected := func(touch events.Touch) bool { return slices.Contains(clause.Paths, touch.Pattern) }
		from := clause.From
		if i := slices.IndexFunc(made.Touched, isProtected); i >= 0 {
			from.Why, from.Path = events.PickedProtected, made.Touched[i].Path
		} else if file := appliesToAny(clause, made.Paths, former); file != "" {
			from.Why, from.Path = events.PickedApplies, file
		} else if file := byCheck[clause.Check]; file != "" {
			from.Why, from.Path = events.PickedCheck, file
		} else if clause.Check != "" && len(clause.AppliesTo) == 0 && len(made.Paths) > 0 {
			from.Why, from.Path = events.PickedCheck, made.Paths[0] // Only running it can tell.
		} else {
			continue
		}
		clause.Boundary = true
		picked = append(picked, clause)
	}
	return picked
}

// formerNames returns the earlier names of the files that have moved since some clauses were said to apply to them.
func (c *Contract) formerNames(ctx context.Context, clauses []events.Clause) map[string][]string {
	if c.project.Tree == nil {
		return nil
	}
	var paths []string
	for _, clause := range clauses {
		paths = append(paths, clause.AppliesTo...)
	}
	return c.project.Tree.FormerNames(ctx, paths)
}

// appliesToAny returns the first of some files to which a clause applies, by its present name or a former one.
func appliesToAny(clause events.Clause, files []string, former map[string][]string) string {
	if file := Covering(clause.AppliesTo, files); file != "" {
		return file
	}
	for _, file := range files {
		if len(former[file]) > 0 && Covering(clause.AppliesTo, former[file]) != "" {
			return file
		}
	}
	return ""
}

// keepWidestScope undoes the first "Applies to" that a change gives to a clause with a check. Such a clause was held
// against every change, so the paths narrow it. They count only for later changes.
func keepWidestScope(lasting []events.Clause, before []Record) {
	for _, record := range before {
		for _, was := range record.Lasting() {
			for i, now := range lasting {
				if was.Check != "" && len(was.AppliesTo) == 0 && sameWords(was, now) {
					lasting[i].AppliesTo = nil
				}
			}
		}
	}
}

// recordsAtBase returns the other records that a change edits, moves or deletes, as they were before it.
func (c *Contract) recordsAtBase(ctx context.Context, survey *change.Survey) (before []Record) {
	for _, name := range survey.Differing() {
		if c.project.mayHoldRecord(name) && name != c.Path {
			if was, err := ParseFile(name, survey.AtBase(ctx, name)); err == nil && !isSameRecord(*was, c.Record) {
				before = append(before, *was)
			}
		}
	}
	return before
}

// compareRecords adds the edits that a change makes to the other records, and returns the records that it adds.
func (c *Contract) compareRecords(ctx context.Context, survey *change.Survey, before []Record, held *Held) []Record {
	differing := survey.Differing()
	added := slices.DeleteFunc(slices.Clone(c.others().Records), func(r Record) bool {
		return !slices.Contains(differing, r.Path)
	})
	for _, was := range before {
		now := Record{Path: was.Path}
		i := slices.IndexFunc(added, func(r Record) bool { return r.Path == was.Path })
		if i < 0 {
			i = slices.IndexFunc(added, func(r Record) bool { return isSameRecord(was, r) })
		}
		if i >= 0 {
			now = added[i]
			added = slices.Delete(added, i, i+1)
		}
		c.addEdits(held, now, compare(was.Lasting(), now.Lasting()))
	}
	added = slices.DeleteFunc(added, Record.Withdrawn)
	for _, record := range added {
		if own, err := c.project.InForce(ctx, Source{Record: &record}); err == nil && own.agreed != nil {
			c.addEdits(held, record, compare(own.agreed, own.Clauses))
		}
	}
	if was := survey.AtBase(ctx, folderFile); was != "" && slices.Contains(differing, folderFile) {
		folder := &events.Clause{Text: strings.TrimSpace(was)}
		edit := events.ClauseEdit{ID: "folder", Kind: events.EditRemoved, Was: folder}
		c.addEdits(held, Record{Path: folderFile}, []events.ClauseEdit{edit})
	}
	return added
}

// mayHoldRecord reports whether a path is that of a Markdown file in a folder of records, which may be gone now.
func (p Project) mayHoldRecord(name string) bool {
	folders, _ := p.folders()
	if p.Folder == "" {
		folders = append(folders, usualFolders...)
	}
	isInside := func(folder string) bool { return folder == "." || strings.HasPrefix(name, folder+"/") }
	return isMarkdown(name) && slices.ContainsFunc(folders, isInside)
}

// isSameRecord reports whether a record may be another one that has been moved.
func isSameRecord(a, b Record) bool {
	if a.Session != "" && b.Session != "" {
		return a.Session == b.Session && (a.Run == b.Run || a.Run*b.Run == 0)
	}
	return b.Path != "" && (a.Title == b.Title || path.Base(a.Path) == path.Base(b.Path))
}

// addEdits adds some edits to another record. All the edits count as accepted only if each of these is too.
func (c *Contract) addEdits(held *Held, record Record, edits []events.ClauseEdit) {
	for _, edit := range edits {
		via := c.acceptedVia(record, edit)
		if edit.Kind != events.EditAdded && (via == "" || len(events.Weakening(held.Edits)) == 0) {
			held.EditsAcceptedVia = via
		}
		edit.Record = record.Path
		edit.ID = c.others().Ref(record.Path, edit.ID)
		held.Edits = append(held.Edits, edit)
	}
}

// acceptedVia returns the channel through which the user has accepted an edit to another record, or "".
func (c *Contract) acceptedVia(record Record, edit events.ClauseEdit) (via events.Channel) {
	for _, amendment := range c.project.amendmentsTo(record) {
		if allows(amendment.Edit(), edit) {
			via = amendment.AcceptedVia()
		}
	}
	for _, v := range c.Source.Verifications {
		for _, other := range v.Settings.Edits {
			if other.Record == record.Path && allows(other, edit) {
				via = cmp.Or(v.EditsAcceptedVia(), via)
			}
		}
	}
	return via
}

// allows reports whether an edit leaves its clause demanding at least what an accepted edit left it demanding.
func allows(accepted, edit events.ClauseEdit) bool {
	switch {
	case accepted.Was == nil || edit.Was == nil || accepted.Was.ID != edit.Was.ID:
		return false
	case accepted.Now == nil || edit.Now == nil:
		return accepted.Now == edit.Now
	}
	kind := kindOfEdit(*accepted.Now, *edit.Now)
	return kind == "" || kind == events.EditAdded
}

// Skipped returns the files among the project's records that hold nothing in force.
func (c *Contract) Skipped(language events.Language) []events.SkippedFile {
	return c.others().Skipped(text.Voice(language))
}
