package contract

import (
	"cmp"
	"context"
	"math"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/change"
	"github.com/ponder/ponder/projections"
	"github.com/ponder/ponder/projections/amend"
)

// Edits returns how the clauses in force differ from those that were agreed. acceptedVia is set if the user has
// accepted every edit that could weaken them. survey is the present change, or nil if that is not known.
//
// A record that the base has is the agreement, since whatever was done to it before is no part of this change.
func (c *Contract) Edits(
	ctx context.Context, survey *change.Survey,
) (edits []events.ClauseEdit, acceptedVia events.Channel) {
	agreed := c.agreed
	if atBase := c.atBase(ctx, survey); atBase != nil {
		agreed = masked(atBase.Clauses)
	}
	if agreed == nil && len(c.Source.Verifications) > 0 {
		agreed = events.OwnClauses(c.Source.Verifications[0].Settings.Clauses)
	}
	if len(agreed) == 0 {
		return nil, ""
	}
	accepted, acceptedVia := c.withEarlierEdits(agreed)
	edits = compare(accepted, c.Clauses)
	if len(events.Weakening(edits)) > 0 {
		acceptedVia = ""
	}
	// A reader is shown the edits that are settled too.
	for _, edit := range compare(agreed, c.Clauses) {
		i := slices.IndexFunc(edits, func(other events.ClauseEdit) bool { return other.ID == edit.ID })
		if i < 0 {
			edits = append(edits, edit)
		} else if edits[i].Kind == events.EditAdded {
			edits[i] = edit
		}
	}
	if len(events.Weakening(edits)) == 0 {
		acceptedVia = ""
	}
	return edits, acceptedVia
}

// EditsSinceLog returns how the clauses in force differ from those that were first agreed, accepted or not.
func (c *Contract) EditsSinceLog() []events.ClauseEdit { return compare(c.agreed, c.Clauses) }

// atBase returns the contract's record as the base has it, under whatever name, or nil.
func (c *Contract) atBase(ctx context.Context, survey *change.Survey) *Record {
	if survey == nil || c.Source.Outside {
		return nil
	}
	if c.Path != "" {
		if record, err := Parse(survey.AtBase(ctx, c.Path)); err == nil {
			return &record
		}
	}
	for _, name := range survey.Deleted() {
		if !isMarkdown(name) {
			continue
		}
		record, err := Parse(survey.AtBase(ctx, name))
		sameSession := record.Session != "" && record.Session == c.Session
		if err == nil && (sameSession || record.Title == c.Title || path.Base(name) == path.Base(c.Path)) {
			return &record
		}
	}
	return nil
}

// withEarlierEdits returns the agreed clauses with the edits that have been settled: amendments, those that the user
// has accepted in a verification, and additions, which count at once. So an added clause cannot be taken back unasked.
func (c *Contract) withEarlierEdits(agreed []events.Clause) (clauses []events.Clause, acceptedVia events.Channel) {
	clauses = slices.Clone(agreed)
	amendments := c.amendments()
	amendUpTo := func(run int) {
		for ; len(amendments) > 0 && amendments[0].Started.Run < run; amendments = amendments[1:] {
			clauses = withEdit(clauses, amendments[0].Edit())
			acceptedVia = amendments[0].AcceptedVia()
		}
	}
	for _, v := range c.Source.Verifications {
		amendUpTo(v.Started.Run)
		via := v.EditsAcceptedVia()
		for _, edit := range v.Settings.Edits {
			if edit.Record == "" && (edit.Kind == events.EditAdded || via != "") {
				clauses = withEdit(clauses, edit)
			}
		}
		acceptedVia = cmp.Or(via, acceptedVia)
	}
	amendUpTo(math.MaxInt)
	return clauses, acceptedVia
}

// amendments returns the amendments to the contract that the user has accepted, the oldest first.
func (c *Contract) amendments() []*amend.State {
	if c.Source.Session != nil {
		return AmendmentsIn(c.Source.Session, c.Source.Run)
	}
	return c.project.amendmentsTo(c.Record)
}

// AmendmentsIn returns the accepted amendments in a session to the contract of one run. Run 0 is the session's record.
func AmendmentsIn(session *projections.Session, run int) []*amend.State {
	return slices.DeleteFunc(session.Amendments(), func(a *amend.State) bool {
		return a.Settings.Run != run || a.AcceptedVia() == ""
	})
}

// withEdit applies an edit to some clauses, in place.
func withEdit(clauses []events.Clause, edit events.ClauseEdit) []events.Clause {
	i := slices.IndexFunc(clauses, func(clause events.Clause) bool { return clause.ID == edit.ID })
	switch {
	case i < 0 && edit.Now != nil:
		return append(clauses, *edit.Now)
	case i >= 0 && edit.Now != nil:
		clauses[i] = *edit.Now
	case i >= 0:
		return slices.Delete(clauses, i, i+1)
	}
	return clauses
}

// compare returns the edits that lead from some clauses to others. A clause is known by its words first, and then by
// its id, since an id that nobody wrote moves when an item is put above it.
func compare(before, after []events.Clause) (edits []events.ClauseEdit) {
	partner := map[int]int{} // from the index in before to that in after
	taken := map[int]bool{}
	sameID := func(a, b events.Clause) bool { return a.ID == b.ID }
	sameBoth := func(a, b events.Clause) bool { return sameID(a, b) && sameWords(a, b) }
	for _, same := range []func(a, b events.Clause) bool{sameBoth, sameWords, sameID} {
		for i, was := range before {
			for j, now := range after {
				if _, paired := partner[i]; !paired && !taken[j] && same(was, now) {
					partner[i] = j
					taken[j] = true
				}
			}
		}
	}
	for i, was := range before {
		j, paired := partner[i]
		if !paired {
			edits = append(edits, events.ClauseEdit{ID: was.ID, Kind: events.EditRemoved, Was: bare(was)})
		} else if kind := kindOfEdit(was, after[j]); kind != "" {
			edits = append(edits, events.ClauseEdit{ID: was.ID, Kind: kind, Was: bare(was), Now: bare(after[j])})
		}
	}
	for j, now := range after {
		if !taken[j] {
			edits = append(edits, events.ClauseEdit{ID: now.ID, Kind: events.EditAdded, Now: bare(now)})
		}
	}
	return edits
}

// bare returns what a clause demands, without the story of how it was chosen.
func bare(clause events.Clause) *events.Clause {
	clause.Question = ""
	clause.Chosen = nil
	clause.TurnedDown = nil
	clause.By = ""
	clause.Channel = ""
	return &clause
}

// kindOfEdit says what was done to a clause, or returns "" if it is the same.
func kindOfEdit(was, now events.Clause) events.EditKind {
	hasAll := func(paths, wanted []string) bool {
		return !slices.ContainsFunc(wanted, func(path string) bool { return !slices.Contains(paths, path) })
	}
	switch {
	case !sameWords(was, now), was.Check != now.Check: // Even a new check weakens, since it can stand in for a judge.
		return events.EditReworded
	case !hasAll(now.Paths, was.Paths), !hasAll(now.AppliesTo, was.AppliesTo):
		return events.EditUnprotected
	case was.Lasts() && !now.Lasts() && was.Span != now.Span:
		return events.EditUnprotected
	case was.Boundary != now.Boundary && len(now.Paths) == 0:
		return events.EditReworded
	case !hasAll(was.Paths, now.Paths):
		return events.EditAdded
	}
	return ""
}

// sameWords reports whether two clauses say the same, however their lines are wrapped.
func sameWords(a, b events.Clause) bool {
	return slices.Equal(strings.Fields(norm.NFC.String(a.Text)), strings.Fields(norm.NFC.String(b.Text)))
}
