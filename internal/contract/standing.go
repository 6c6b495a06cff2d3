package contract

import (
	"context"
	"slices"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/change"
	"github.com/ponder/ponder/projections/verify"
)

// A Standing is a contract with what has become of it: its edits, the change so far, and its latest verdict.
type Standing struct {
	*Contract
	// Others are the clauses of other records that the change is held to.
	Others           []events.Clause
	Edits            []events.ClauseEdit
	EditsAcceptedVia events.Channel
	// Change is the work under the contract. If it is nil, Problem says why it is not known.
	Change  *change.Survey
	Problem error
	// Verified is the latest completed verification, or nil. Its Stale is set if it is no longer for this code.
	Verified *verify.State
}

// MarkStale sets Stale on each of some completed verifications that is not for the project as it is now.
// The caller must own their states.
func (c *Contract) MarkStale(ctx context.Context, verifications []*verify.State) {
	for _, v := range verifications {
		v.Stale = c.staleness(ctx, v)
	}
}

// Standing looks at the project, and says where the contract stands. It sets Stale on each of the contract's
// verifications, so the caller must own their states.
func (c *Contract) Standing(ctx context.Context) *Standing {
	s := &Standing{Contract: c}
	base := ""
	for _, v := range c.Source.Verifications {
		if v.Result == nil {
			continue
		}
		v.Stale = c.staleness(ctx, v)
		// A verdict that is for this code stands, even if another state of the code was judged since.
		// A later look with no judge does not displace it either, unless that has found something wrong.
		addsNothing := v.Settings.NoModel && !v.Result.Verify.Blocks()
		if s.Verified == nil || v.Stale == "" && !addsNothing || s.Verified.Stale != "" {
			s.Verified = v
			base = v.Settings.Ref
		}
	}
	s.Change, s.Problem = c.Survey(ctx, base)
	held := c.Own(ctx, nil)
	if s.Change != nil {
		held = c.Held(ctx, s.Change.Change, s.Change)
	}
	s.Others = held.Clauses[len(c.Clauses):]
	s.Edits = held.Edits
	s.EditsAcceptedVia = held.EditsAcceptedVia
	return s
}

// HasVerdict reports whether the code as it is now has been verified, whatever the outcome. A verification that left
// some clause with no judge does not count, nor does one that left the other records out.
func (s *Standing) HasVerdict() bool {
	if s.Verified == nil || s.Verified.Stale != "" || len(s.Others) > 0 && !s.Verified.Settings.InForce {
		return false
	}
	return s.Verified.Result.Verify.Seal != nil && s.Verified.Result.Verify.Unjudged == 0
}

// staleness says why a verification does not speak of the project as it is now. It returns "" if it does.
func (c *Contract) staleness(ctx context.Context, v *verify.State) events.Staleness {
	judged := masked(v.Settings.Clauses)
	switch {
	case v.Started.Rules == 1:
		return events.StaleNoTree
	case verify.Digest(events.OwnClauses(judged)) != verify.Digest(c.Clauses):
		return events.StaleClauses
	case v.Settings.Digest == "": // It is about the text that the caller supplied, and says so.
		return ""
	}
	now, err := c.Survey(ctx, v.Settings.Ref)
	if err == nil && now.Digest != v.Settings.Digest && len(c.Clauses) == 0 && v.Settings.Ref == "" {
		now, err = c.Survey(ctx, v.Settings.Base) // With no task, the base moves when the work is committed or merged.
	}
	switch {
	case err != nil:
		return events.StaleUnknown
	case now.Digest != v.Settings.Digest:
		return events.StaleChange
	case !v.Settings.InForce:
		return ""
	}
	held := c.Held(ctx, now.Change, now)
	isNewlyEdited := len(events.Weakening(held.Edits)) > 0 && held.EditsAcceptedVia == "" &&
		!v.Result.Verify.EditsAwaitAcceptance()
	if verify.Digest(judged) != verify.Digest(held.Clauses) || isNewlyEdited {
		return events.StaleClauses
	}
	return ""
}

// IsDone reports whether the contract's task is over: its change has fitted and been merged, and other work has begun.
// The caller must own the states of its verifications.
func (c *Contract) IsDone(ctx context.Context) bool {
	for _, v := range slices.Backward(c.Source.Verifications) {
		if v.Result != nil && v.Result.Verify.Fits && v.Settings.Digest != "" {
			return c.project.Tree.HasMerged(ctx, c.Commit, v.Settings.Paths) && c.staleness(ctx, v) != ""
		}
	}
	return false
}

// OtherWorktree returns the folder of the contract's project, if that is not the one in which it was agreed.
func (c *Contract) OtherWorktree() string {
	if c.project.Tree == nil || c.project.Tree.Is(c.start.Root) {
		return ""
	}
	return c.project.Root
}
