// Package unstuck holds the rules for breaking a stuck loop: five personas at
// once and then a comparison, or one persona alone. The rules never choose a move; the user does.
//
// This package is not promised to other programs, and may change in any release. Use package ponder.
package unstuck

import (
	"slices"
	"strings"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections/text"
	"github.com/ponder/ponder/projections/unstuck"
)

// next returns the event that is now due in a run that has no open step.
// So a debate waits until all five personas have replied or failed before it goes on.
func next(s *unstuck.State) events.Payload {
	result := &events.UnstuckResult{Stuck: true, Disagreements: []events.Disagreement{}, Recommended: []events.Pick{}}
	if s.Settings.IfStuck {
		if s.Judged == nil {
			return s.RequestOrFail(events.Questioner, events.TaskJudgeStuck, s.Settings.Earlier...)
		}
		result.Stuck = s.Judged.Stuck
		result.Reason = s.Judged.Reason
	}
	var due events.Payload
	switch {
	case !result.Stuck:
	case s.Settings.Solo:
		due, result.Routed = solo(s)
	default:
		due = Debate(s.Debate, slices.Clone(s.Settings.Earlier)...)
	}
	if due != nil {
		return due
	}
	result.Options = s.Debate.Moves()
	result.Dropped = s.Debate.Dropped()
	if result.Stuck && len(result.Options) == 0 {
		failure := events.Failure{Kind: s.Latest[0].Failure.Kind, Reason: allFailed(result.Dropped)}
		return &events.RunFailed{Failure: failure}
	}
	if synthesis := s.Debate.Synthesis; synthesis != nil {
		result.Agreements = synthesis.Agreements
		result.Disagreements = synthesis.Disagreements
		result.Recommended = synthesis.Recommended
	}
	return &events.RunCompleted{Protocol: events.Unstuck, Unstuck: result}
}

// Debate returns a debate's next request, or nil once it is over. Each persona
// sees the given inputs, and never another persona's reply.
func Debate(d *unstuck.Debate, inputs ...events.Input) events.Payload {
	reframings := d.Run.StepsOf(events.TaskReframe)
	if len(reframings) == 0 {
		opening := &events.StepsRequested{}
		for _, persona := range events.Personas() {
			request := d.Run.Request(events.Role(persona), events.TaskReframe, inputs...)
			opening.Steps = append(opening.Steps, request.Steps...)
		}
		return opening
	}
	if len(d.Moves()) == 0 || len(d.Run.StepsOf(events.TaskSynthesise)) > 0 {
		return nil // a failed synthesis also ends the debate, because the options are useful without it
	}
	for _, step := range reframings {
		if step.Failure == nil {
			inputs = append(inputs, events.Input{Event: step.ClosedAt, Part: events.PartReframing})
		}
	}
	return d.Run.Request(events.Thinker, events.TaskSynthesise, inputs...)
}

// solo returns the next request of a solo run. Once the persona has replied, due is nil,
// and routed says which persona was picked and why, unless the user named a known one.
func solo(s *unstuck.State) (due events.Payload, routed *events.Pick) {
	persona := events.Persona(s.Settings.Persona)
	if !slices.Contains(events.Personas(), persona) {
		if len(s.StepsOf(events.TaskRoute)) == 0 {
			return s.Request(events.Questioner, events.TaskRoute, s.Settings.Earlier...), nil
		}
		routed = s.Routed
		if routed == nil {
			v := text.Voice(s.Started.Language)
			routed = &events.Pick{
				Persona: events.Persona(events.Contrarian),
				Reason:  v.Say("routing failed, and this is the default", "배정에 실패하여 기본 페르소나를 썼습니다"),
			}
		}
		persona = routed.Persona
	}
	if len(s.StepsOf(events.TaskReframe)) == 0 {
		return s.Request(events.Role(persona), events.TaskReframe, s.Settings.Earlier...), nil
	}
	return nil, routed
}

// allFailed returns the reason for a run in which every persona failed. It lists each persona's own reason.
func allFailed(dropped []events.Pick) string {
	var reasons []string
	for _, d := range dropped {
		reasons = append(reasons, string(d.Persona)+": "+d.Reason)
	}
	return "no persona replied. " + strings.Join(reasons, "\n")
}
