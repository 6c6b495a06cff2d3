package think

import (
	"slices"
	"strings"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections/run"
	"github.com/ponder/ponder/projections/text"
)

// Narrate returns the lines of narration for one of the run's events. A quiet run has none.
func (s *State) Narrate(e events.Event, v text.Voice) []string {
	if s.Settings.Quiet {
		return nil
	}
	return append(s.State.Narrate(e, v), s.trail(e, v)...)
}

// trail returns the lines for the events that only a think run has. The report shows them as its Thought Trail.
func (s *State) trail(e events.Event, v text.Voice) []string {
	switch data := e.Data.(type) {
	case *events.RequestScanned:
		return slices.Concat(
			run.NarrateLookups(data.Looked, v),
			s.narrateScan(data, e.Sequence, v),
			s.narrateImmunity(e.Sequence, v),
		)
	case *events.QuestionAnswered:
		return s.narrateImmunity(e.Sequence, v)
	case *events.PhaseActivated:
		why := reasons[data.Reason].in(v)
		if data.Reason == events.ReasonSignalled {
			why = text.Join(data.Signals)
		} else if len(data.Signals) > 0 {
			why += ": " + text.Join(data.Signals)
		}
		return []string{v.Say("[Phase %d activated] %s (%s) · %s", "[Phase %d 활성화] %s (%s) · %s",
			phaseNumber(data.Phase), phaseName(data.Phase), principles[data.Phase], why)}
	case *events.PhaseSkipped:
		return []string{v.Say("[Phase %d skipped] %s: %s", "[Phase %d 스킵] %s: %s",
			phaseNumber(data.Phase), phaseName(data.Phase), reasons[data.Reason].in(v))}
	case *events.PhaseCompleted:
		return []string{v.Say("[Phase %d completed] %s: %s", "[Phase %d 완료] %s: %s",
			phaseNumber(data.Phase), phaseName(data.Phase), s.outcome(data, e.Sequence, v))}
	case *events.ApprovalReused:
		return []string{v.Say(
			"[Gate] approved earlier in this session, for the identical request (%s)",
			"[Gate] 같은 요청을 이 세션에서 이미 승인함 (%s)",
			text.Line(data.Question))}
	}
	return nil
}

// narrateScan returns a line for each signal that this scan found first, counted first or raised to high stakes.
func (s *State) narrateScan(scanned *events.RequestScanned, sequence int, v text.Voice) []string {
	var lines []string
	for i, seen := range scanned.All() {
		signal := s.about(scanned.Thoughts[i : i+1])[0]
		changed := signal.seenAt == sequence || signal.CountedAt == sequence || signal.raisedAt == sequence
		repeated := slices.Index(scanned.Thoughts, signal.Thought) < i
		if !changed || repeated {
			continue
		}
		line := v.Say(
			"[Scan] %s: “%s” · confidence %s (%s) · stakes %s",
			"[Scan] %s: “%s” · 확신도 %s (%s) · 영향 %s",
			SignalName(seen.ID, v), text.Clip(seen.Evidence, 120),
			level(seen.Confidence), seen.Confidence, stakes[seen.Stakes].in(v))
		line += s.Caveat(seen.Evidence, v)
		if seen.Confidence < s.Settings.MinConfidence {
			line += v.Say(" · not counted", " · 반영 안 함")
		}
		lines = append(lines, line)
	}
	switch {
	case len(lines) > 0:
		return lines
	case len(scanned.Thoughts) == 0:
		return []string{v.Say("[Scan] nothing is missing", "[Scan] 빠진 것이 없습니다")}
	}
	return []string{v.Say("[Scan] no new signal", "[Scan] 새 신호 없음")}
}

// narrateImmunity returns a line for each kind of signal that became immune at an event.
func (s *State) narrateImmunity(sequence int, v text.Voice) []string {
	var lines []string
	for _, signal := range s.Where(func(signal *Signal) bool { return signal.ImmuneAt == sequence }) {
		line := v.Say("[Immune] %s was skipped %d times running, and is no longer asked in this session",
			"[면역] %s 신호를 %d번 연속 건너뛰어 이 세션에서는 더 묻지 않습니다", SignalName(signal.ID, v), s.Settings.ImmuneAfter)
		if !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return lines
}

// outcome says why a phase ended, and what the user had said in it by then.
func (s *State) outcome(completed *events.PhaseCompleted, sequence int, v text.Voice) string {
	var said []string
	for _, q := range s.Questions {
		inPhase := q.Phase == completed.Phase && q.Kind == events.AskSignal
		answered := q.Answer != nil && q.AnsweredAt < sequence
		if inPhase && answered && !q.Chose(events.OptionSkip) {
			said = append(said, text.Clip(q.Said(), 80))
		}
	}
	if len(said) == 0 {
		return reasons[completed.Reason].in(v)
	}
	return strings.Join(said, "; ") + " (" + reasons[completed.Reason].in(v) + ")"
}
