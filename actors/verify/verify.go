// Package verify holds the rules for checking a finished change against its contract. A model reviews each part of
// the change. Code finds its quotations, decides the protected paths, reads the runs of the checks, and puts the
// verdicts together.
// Whatever was not read or not checked makes the outcome "unproven", and never "fits".
//
// This package is not promised to other programs, and may change in any release. Use package ponder.
package verify

import (
	"slices"
	"strings"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections/text"
	"github.com/ponder/ponder/projections/verify"
)

// next returns the event that is now due in a run that has no open step or question.
func next(s *verify.State) events.Payload {
	if s.Settings.AsksAboutEdits && s.EditsAcceptedVia() == "" && len(s.Questions) == 0 {
		return askAboutEdits(s)
	}
	if s.Settings.NoModel {
		return &events.RunCompleted{Protocol: events.Verify, Verify: result(s)}
	}
	for _, step := range s.Steps {
		if step.Failure != nil { // A part that nobody read could break any clause.
			return &events.RunFailed{Failure: *step.Failure}
		}
	}
	if request := requestReviews(s); len(request.Steps) > 0 {
		return request
	}
	if s.Started.Rules == 1 {
		return &events.RunCompleted{Protocol: events.Verify, Verify: resultOfVersion1(s, partReviews(s))}
	}
	if _, joined := s.Reviews[len(s.Settings.Parts)]; !joined && needsJoining(s) {
		return requestJoin(s)
	}
	return &events.RunCompleted{Protocol: events.Verify, Verify: result(s)}
}

// requestReviews returns a step for each part that has no review yet.
func requestReviews(s *verify.State) *events.StepsRequested {
	all := &events.StepsRequested{}
	clauses := events.Input{Event: s.StartedAt, Part: events.PartClauses}
	for i := range s.Settings.Parts {
		if _, reviewed := s.Reviews[i]; !reviewed {
			part := events.Input{Event: s.StartedAt, Part: events.PartChange, Index: i}
			all.Steps = append(all.Steps, s.Request(events.Questioner, events.TaskVerify, clauses, part).Steps...)
		}
	}
	return all
}

// partReviews returns the review of each part, in order. Every part must have one, unless there is no judge.
func partReviews(s *verify.State) (reviews []verify.Review) {
	if s.Settings.NoModel {
		return nil
	}
	for i := range s.Settings.Parts {
		reviews = append(reviews, s.Reviews[i])
	}
	return reviews
}

// needsJoining reports whether some clause is shown in pieces, none of which settles it alone.
func needsJoining(s *verify.State) bool {
	reviews := partReviews(s)
	return len(reviews) > 1 && slices.ContainsFunc(s.Settings.Clauses, func(clause events.Clause) bool {
		quotes := func(check events.ClauseCheck) bool { return check.ID == clause.ID && check.Evidence != "" }
		isShown := slices.ContainsFunc(reviews, func(r verify.Review) bool {
			return slices.ContainsFunc(r.Clauses, quotes)
		})
		check, _ := combine(clause, reviews)
		return check.Verdict == events.VerdictUnknown && !clause.Boundary && isShown
	})
}

func requestJoin(s *verify.State) events.Payload {
	inputs := []events.Input{{Event: s.StartedAt, Part: events.PartClauses}}
	for _, review := range partReviews(s) {
		inputs = append(inputs, events.Input{Event: review.At, Part: events.PartReview})
	}
	return s.Request(events.Questioner, events.TaskJoin, inputs...)
}

// askAboutEdits lists each edit whole, since the user accepts only what they were shown.
func askAboutEdits(s *verify.State) events.Payload {
	v := text.Voice(s.Started.Language)
	lines := []string{v.Say("The contract has been edited since it was agreed. Do you accept the edit?",
		"합의한 뒤에 계약이 수정되었습니다. 이 수정을 수락하시겠습니까?")}
	for _, edit := range events.Weakening(s.Settings.Edits) {
		lines = append(lines, "- "+text.Line(verify.DescribeEdit(edit, v)))
	}
	return &events.QuestionAsked{
		Kind: events.AskGate,
		Text: strings.Join(lines, "\n"),
		Options: []events.Option{
			{
				ID:          events.OptionApprove,
				Label:       v.Say("Accept the edit", "수정 수락"),
				Consequence: v.Say("The change is held to the clauses as they are now.", "지금의 조항을 기준으로 검증합니다."),
			},
			{
				ID:          events.OptionReconsider,
				Label:       v.Say("Do not accept it", "수락하지 않음"),
				Consequence: v.Say("The change cannot fit until the edit is undone.", "수정을 되돌리기 전에는 적합할 수 없습니다."),
			},
		},
	}
}
