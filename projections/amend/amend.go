// Package amend projects an amend run: a change of mind about one clause.
//
// This package is not promised to other programs, and may change in any release. Use package ponder.
package amend

import (
	"errors"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections/run"
	"github.com/ponder/ponder/projections/text"
	"github.com/ponder/ponder/projections/verify"
)

// State is an amend run as its events have left it.
type State struct {
	*run.State
	Settings events.AmendSettings
}

// New returns the state of a run that has just started.
func New(r *run.State) (*State, error) {
	if r.Started.Amend == nil {
		return nil, errors.New("an amend run starts without its settings")
	}
	return &State{State: r, Settings: *r.Started.Amend}, nil
}

// Evolve applies an event. The caller must first apply it to the embedded [run.State].
func (s *State) Evolve(e events.Event) error {
	if completed, ok := e.Data.(*events.RunCompleted); ok && completed.Amend == nil {
		return errors.New("it has no result")
	}
	return nil
}

// Edit returns what the amendment does to its clause.
func (s *State) Edit() events.ClauseEdit {
	edit := events.ClauseEdit{ID: s.Settings.Was.ID, Kind: events.EditReworded, Was: &s.Settings.Was,
		Now: s.Settings.Now}
	if edit.Now == nil {
		edit.Kind = events.EditRemoved
	}
	return edit
}

// AcceptedVia returns the channel through which the user has accepted the amendment, or "" if they have not.
func (s *State) AcceptedVia() events.Channel {
	if s.Result == nil || !s.Result.Amend.Amended {
		return ""
	}
	return s.Result.Amend.Channel
}

// Report returns the run as Markdown.
func (s *State) Report(v text.Voice) string {
	r := &text.Report{Voice: v}
	r.Heading(1, "Amendment", "조항 변경")
	r.Add(s.Notice(v))
	if s.AcceptedVia() != "" {
		r.Add(r.Say("> **Amended.** %s", "> **변경했습니다.** %s", text.Inline(verify.DescribeEdit(s.Edit(), v))))
	} else if s.Result != nil {
		r.Add(r.Say("> **Not amended.** The clause stands: %s", "> **변경하지 않았습니다.** 조항은 그대로입니다: %s",
			text.Inline(s.Settings.Was.Text)))
	}
	if s.Settings.Record != "" {
		r.Add(r.Say("**Record:** %s", "**기록:** %s", text.Inline(s.Settings.Record)))
	}
	r.Add("---")
	r.Add(r.Say("**Why:** %s", "**이유:** %s", text.Inline(s.Started.Input)))
	return r.String()
}
