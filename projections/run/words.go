package run

import (
	"slices"
	"strings"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections/text"
)

// Narrate returns the lines of narration for an event that means the same in every protocol, and nil for any other.
func (s *State) Narrate(e events.Event, v text.Voice) []string {
	switch data := e.Data.(type) {
	case *events.RunStarted:
		if data.Verify != nil && data.Verify.NoModel {
			return []string{v.Say("[Start] %s · session %s · no model", "[시작] %s · 세션 %s · 모델 없음", data.Protocol,
				e.Session)}
		}
		return []string{v.Say("[Start] %s · session %s · %s", "[시작] %s · 세션 %s · %s",
			data.Protocol, e.Session, models(data.Models, v))}
	case *events.RunResumed:
		return []string{v.Say("[Resume] %s", "[재개] %s", models(data.Models, v))}
	case *events.StepFailed:
		return []string{v.Say("[Failed] %s: %s", "[실패] %s: %s", s.Step(data.Step).Role, text.Line(data.Reason))}
	case *events.QuestionAnswered:
		return []string{v.Say("[You] %s", "[사용자] %s", text.Line(s.Question(data.Question).Said()))}
	case *events.MoveChosen:
		return []string{v.Say("[You] chose %s", "[사용자] %s 선택", text.Line(string(data.Persona)))}
	case *events.SessionForked:
		return []string{v.Say("[Fork] session %s, from event %d of %s", "[분기] 세션 %[1]s: %[3]s의 이벤트 %[2]d에서 갈라짐",
			e.Session, data.At, text.Line(data.Parent))}
	case *events.RunCancelled:
		return []string{v.Say("[Cancelled]", "[취소됨]")}
	}
	return nil
}

// NarrateLookups returns a line with the path of each excerpt. It never shows an excerpt's text.
func NarrateLookups(looked events.Looked, v text.Voice) []string {
	var lines []string
	for _, excerpt := range looked.Excerpts {
		line := v.Say("[Look-up] %s", "[조회] %s", text.Clip(excerpt.Path, 120))
		if looked.Unchecked {
			line += v.Say(" (unchecked)", " (확인 안 됨)")
		}
		lines = append(lines, line)
	}
	return lines
}

// Caveat returns the words that follow a quotation from an unchecked excerpt. It is empty for any other quotation.
func (s *State) Caveat(quotation string, v text.Voice) string {
	plain := func(words string) string {
		return strings.ToLower(strings.Trim(strings.Join(strings.Fields(words), ""), "\"'“”‘’`"))
	}
	quotation = plain(quotation)
	for _, excerpt := range s.unchecked {
		if quotation != "" && strings.Contains(plain(excerpt.Text), quotation) {
			return v.Say(" (unchecked excerpt)", " (확인 안 된 발췌)")
		}
	}
	return ""
}

// uncheckedPaths returns the paths of the unchecked excerpts as Markdown, each once.
func (s *State) uncheckedPaths() string {
	var paths []string
	for _, excerpt := range s.unchecked {
		paths = append(paths, text.Inline(text.Clip(excerpt.Path, 120)))
	}
	slices.Sort(paths)
	return strings.Join(slices.Compact(paths), ", ")
}

// models names every model that the run may call.
func models(m events.Models, v text.Voice) string {
	words := tiers(m, v)
	for _, persona := range events.Personas() {
		if own := m.Of(events.Role(persona)); own != m.Standard {
			words += " · " + string(persona) + ": " + text.Line(own)
		}
	}
	return words
}

func tiers(m events.Models, v text.Voice) string {
	if m.Deep == m.Standard {
		return v.Say("deep and standard model: %s", "심층·표준 모델: %s", text.Line(m.Deep))
	}
	return v.Say("deep model: %s · standard model: %s", "심층 모델: %s · 표준 모델: %s",
		text.Line(m.Deep), text.Line(m.Standard))
}

// Notice returns the Markdown that starts the report of a run that has not completed. It is empty for a completed run.
func (s *State) Notice(v text.Voice) string {
	switch s.Status() {
	case Completed:
		return ""
	case Cancelled:
		return v.Say("> **Cancelled.** This is as far as it came.", "> **취소됨.** 아래는 취소 전까지의 내용입니다.")
	case Failed:
		return v.Say("> **Failed:** %s", "> **실패:** %s", text.Inline(s.Failure.Reason))
	}
	return v.Say("> **Not finished.** This is as far as it has come.", "> **진행 중.** 아래는 지금까지의 내용입니다.")
}

// SelfAssessed reports whether the host gave any of the replies.
// If it did, Ponder cannot guarantee that one role did not see the work of another.
func (s *State) SelfAssessed() bool { return slices.Contains(s.replied, events.Host) }

// Credit returns the Markdown that ends a report: the models that replied, the tokens used, and unchecked excerpts.
// It is empty before the first reply.
func (s *State) Credit(v text.Voice) string {
	if len(s.replied) == 0 {
		return ""
	}
	credit := v.Say("Models: %s", "모델: %s", text.Inline(strings.Join(s.replied, ", ")))
	if s.Usage.Tokens() > 0 {
		credit += v.Say(" · tokens: %d in, %d out", " · 토큰: 입력 %d, 출력 %d", s.Usage.InputTokens, s.Usage.OutputTokens)
	}
	if s.Usage.CharactersOut > 0 {
		credit += v.Say(" · characters: %d handed out, %d taken in", " · 글자 수: 내보냄 %d, 받음 %d",
			s.Usage.CharactersOut, s.Usage.CharactersIn)
	}
	if len(s.unchecked) > 0 {
		credit += v.Say(" · excerpts not checked against the files: %s", " · 파일과 대조하지 못한 발췌: %s",
			s.uncheckedPaths())
	}
	return "*" + credit + "*"
}

// Name returns a status as one word. It returns any other text as it is.
func (s Status) Name(v text.Voice) string {
	korean, known := map[Status]string{
		Running: "진행 중", Waiting: "대기 중", Completed: "완료", Failed: "실패", Cancelled: "취소됨",
	}[s]
	if !known {
		return string(s)
	}
	return v.Say(string(s), korean)
}
