// Package unstuck projects an unstuck run: the personas' reframings, who dropped out, and how they compare.
//
// This package is not promised to other programs, and may change in any release. Use package ponder.
package unstuck

import (
	"errors"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections/run"
	"github.com/ponder/ponder/projections/text"
)

// State is an unstuck run as its events have left it.
type State struct {
	*run.State
	Settings events.UnstuckSettings
	Debate   *Debate
	Judged   *events.Judgement // whether the attempts are stuck; nil unless the questioner has judged them
	Routed   *events.Pick      // the persona that the questioner picked for a solo run, or nil
	Chosen   events.Persona    // the user's latest choice
}

// New returns the state of a run that has just started.
func New(r *run.State) (*State, error) {
	if r.Started.Unstuck == nil {
		return nil, errors.New("an unstuck run starts without its settings")
	}
	return &State{State: r, Settings: *r.Started.Unstuck, Debate: NewDebate(r)}, nil
}

// Evolve applies an event. The caller must first apply it to the embedded [run.State].
func (s *State) Evolve(e events.Event) error {
	switch data := e.Data.(type) {
	case *events.AttemptsJudged:
		s.Judged = &data.Judgement
	case *events.PersonaRouted:
		s.Routed = &data.Pick
	case *events.MoveChosen:
		s.Chosen = data.Persona
	case *events.RunCompleted:
		if data.Unstuck == nil {
			return errors.New("it has no result")
		}
	}
	return s.Debate.Evolve(e)
}

// Narrate returns the lines of narration for one of the run's events.
func (s *State) Narrate(e events.Event, v text.Voice) []string {
	switch data := e.Data.(type) {
	case *events.AttemptsJudged:
		if data.Stuck {
			return []string{v.Say("[Stuck] %s", "[막힘] %s", text.Line(data.Reason))}
		}
		return []string{v.Say("[Not stuck] %s", "[막히지 않음] %s", text.Line(data.Reason))}
	case *events.PersonaRouted:
		persona := text.Line(string(data.Persona))
		return []string{v.Say("[Route] %s: %s", "[배정] %s: %s", persona, text.Line(data.Reason))}
	}
	return s.Debate.Narrate(e, v)
}

// Report returns the run as Markdown. For an unfinished run it shows what there is so far.
func (s *State) Report(v text.Voice) string {
	r := &text.Report{Voice: v}
	if s.Settings.Solo {
		r.Heading(1, "Unstuck: one persona", "Unstuck: 단일 페르소나")
	} else {
		r.Heading(1, "Unstuck: debate", "Unstuck: 토론")
	}
	r.Add(s.Debate.Shortfall(v))
	r.Add(s.Notice(v))
	if s.Judged != nil && !s.Judged.Stuck {
		r.Add(r.Say("**Not stuck:** %s", "**막힌 상태가 아닙니다:** %s", text.Inline(s.Judged.Reason)))
	}
	s.reportRouting(r)
	if len(s.StepsOf(events.TaskReframe)) > 0 {
		s.Debate.Report(r, 2)
	}
	moves := s.Debate.Moves()
	if s.SelfAssessed() && len(moves) > 1 {
		r.Add(r.Say(
			"*The host played every persona, so their independence is unverified.*",
			"*호스트가 모든 페르소나를 맡았으므로 서로의 독립성은 확인되지 않았습니다.*"))
	}
	if s.Chosen != "" {
		r.Add(r.Say("**You chose %s.**", "**선택: %s**", text.Inline(string(s.Chosen))))
	} else if len(moves) > 0 {
		r.Add(r.Say("**The decision is yours.**", "**결정은 사용자의 몫입니다.**"))
	}
	r.Add("---")
	r.Add(r.Say("**Problem:** %s", "**문제:** %s", text.Inline(text.Clip(s.Started.Input, 400))))
	r.Add(s.Credit(v))
	return r.String()
}

// reportRouting adds which persona was picked and why, if the user did not name a known one.
func (s *State) reportRouting(r *text.Report) {
	if s.Result == nil || s.Result.Unstuck.Routed == nil {
		return
	}
	routed := s.Result.Unstuck.Routed
	unknown := ""
	if s.Settings.Persona != "" {
		unknown = r.Say("There is no persona “%s”. ", "“%s” 페르소나는 없습니다. ", text.Inline(s.Settings.Persona))
	}
	r.Add(unknown + r.Say("Picked **%s**: %s", "**%s** 페르소나를 골랐습니다: %s",
		text.Inline(string(routed.Persona)), text.Inline(routed.Reason)))
}
