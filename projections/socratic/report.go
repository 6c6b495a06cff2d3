package socratic

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections/run"
	"github.com/ponder/ponder/projections/text"
)

// A Dimension is one of the five things that an answer is scored on.
type Dimension struct {
	Name  string
	Score events.Score
}

// Dimensions returns an assessment's five scores, with their names.
func Dimensions(a events.Assessment, v text.Voice) []Dimension {
	return []Dimension{
		{v.Say("depth", "깊이"), a.Depth},
		{v.Say("coherence", "일관성"), a.Coherence},
		{v.Say("completeness", "완전성"), a.Completeness},
		{v.Say("practicality", "실용성"), a.Practicality},
		{v.Say("humility", "겸손"), a.Humility},
	}
}

// Narrate returns the lines of narration for one of the run's events.
func (s *State) Narrate(e events.Event, v text.Voice) []string {
	switch data := e.Data.(type) {
	case *events.AnswerDrafted:
		return append(run.NarrateLookups(data.Looked, v), v.Say("[Answer] %s", "[답변] %s", text.Line(data.Summary)))
	case *events.AnswerRefined:
		return append(run.NarrateLookups(data.Looked, v), v.Say("[Refined] %s", "[보완] %s", text.Line(data.Summary)))
	case *events.AnswerChecked:
		return []string{v.Say("[Check] %s", "[확인] %s", checkOutcome(data.Trial, v))}
	case *events.AnswerScored:
		byScore := func(a, b Dimension) int { return int(a.Score - b.Score) }
		weakest := slices.MinFunc(Dimensions(data.Assessment, v), byScore)
		return append(run.NarrateLookups(data.Looked, v),
			v.Say("[Score] %s · weakest: %s %s", "[평가] %s · 가장 약한 차원: %s %s", data.Score, weakest.Name, weakest.Score))
	case *events.StepsRequested:
		for i, round := range slices.Backward(s.Rounds) {
			followUp := events.Input{Event: round.ScoredAt, Part: events.PartFollowUp}
			if len(data.Steps) > 0 && slices.Contains(data.Steps[0].Inputs, followUp) {
				return []string{v.Say("[Round %d] %s", "[라운드 %d] %s", i+1, text.Line(round.Scored.FollowUpQuestion))}
			}
		}
	case *events.LoopStalled:
		return []string{v.Say("[Stalled] %s; calling the five personas", "[정체] %s: 다섯 페르소나를 부릅니다",
			StopReason(data.Reason, v))}
	case *events.RunCompleted:
		reason := StopReason(data.Socratic.TerminationReason, v)
		return []string{v.Say("[Done] %s · %s", "[완료] %s · %s", reason, s.trend())}
	}
	return s.Debate.Narrate(e, v)
}

// StopReason returns the words for why a loop stopped.
func StopReason(r events.StopReason, v text.Voice) string {
	switch r {
	case events.StopQualitySatisfied:
		return v.Say("quality satisfied", "품질 만족")
	case events.StopMaxRounds:
		return v.Say("round limit reached", "최대 라운드 도달")
	}
	return v.Say("stagnation", "개선 정체")
}

// trend draws the scores as bars on a scale from 0 to 1, and then gives them as numbers.
func (s *State) trend() string {
	levels := []rune("▁▂▃▄▅▆▇█")
	var bars []rune
	var numbers []string
	for _, score := range s.Scores() {
		bars = append(bars, levels[int(score)*(len(levels)-1)/int(events.One)])
		numbers = append(numbers, score.String())
	}
	return string(bars) + " " + strings.Join(numbers, " → ")
}

// Report returns the run as Markdown: the best answer, and after a horizontal rule how it was reached.
// For an unfinished run it shows what there is so far.
func (s *State) Report(v text.Voice) string {
	r := &text.Report{Voice: v}
	r.Heading(1, "Socratic analysis", "소크라테스식 분석 결과")
	r.Add(s.Notice(v))
	best := s.chosen()
	if best != nil {
		reportProbability(r, best)
		s.reportAnswer(r, best)
		s.reportEvidence(r, best)
		s.reportScore(r, best)
	}
	r.Add("---")
	r.Heading(2, "Question", "원본 질문")
	r.Add(text.Paragraphs(s.Started.Input))
	if len(s.Rounds) > 0 {
		r.Heading(2, "First analysis", "초기 고찰")
		r.Add(text.Paragraphs(s.Rounds[0].Answer.Analysis))
	}
	if best != nil {
		s.reportRounds(r)
	}
	if s.Stall != nil {
		round := strconv.Itoa(s.StalledAfter - 1)
		r.Heading(2, "The debate, after round "+round, "라운드 "+round+" 뒤의 토론")
		r.Add(s.Debate.Shortfall(v))
		s.Debate.Report(r, 3)
	}
	r.Add(s.Credit(v))
	return r.String()
}

// chosen returns the round that the result names or, before there is a result, the best round so far.
func (s *State) chosen() *Round {
	if s.Result != nil {
		return &s.Rounds[s.Result.Socratic.FinalAnswer.Round]
	}
	return s.Best()
}

// reportRounds adds a table of the scored rounds. The first answer must have its score.
func (s *State) reportRounds(r *text.Report) {
	r.Heading(2, "Questions and answers", "Q&A 정제 과정")
	first := s.Rounds[0]
	rows := [][]string{{"0", r.Say("(first answer)", "(첫 답변)"), first.Answer.Summary, first.Scored.Score.String()}}
	for _, x := range s.History() {
		rows = append(rows, []string{strconv.Itoa(x.Round), x.Question, x.AnswerSummary, x.Score.String()})
	}
	r.Table(r.Say("# | Question | Answer | Score", "# | 질문 | 핵심 답변 | 품질"), rows)
}

// reportAnswer adds the best answer: its insight, its limits and what to explore next.
func (s *State) reportAnswer(r *text.Report, best *Round) {
	r.Heading(2, "Core insight", "핵심 통찰")
	if best.Number < len(s.Scores())-1 {
		r.Add(r.Say(
			"*From round %d. No later round did better.*",
			"*라운드 %d의 답변입니다. 이후 라운드는 이보다 낫지 않았습니다.*",
			best.Number))
	}
	r.Add(text.Paragraphs(best.Answer.CoreInsight))
	if len(best.Answer.SupportingPoints) > 0 {
		r.TextList(best.Answer.SupportingPoints)
	}
	r.Heading(2, "Limits", "한계 및 미해결 문제")
	critique := r.Say("The critic: %s", "비평: %s", best.Scored.Critique)
	r.TextList(append(slices.Clone(best.Answer.Limitations), critique))
	if len(best.Answer.FurtherExploration) > 0 {
		r.Heading(2, "Further exploration", "추가 탐구 방향")
		r.TextList(best.Answer.FurtherExploration)
	}
}

// reportScore adds a warning for each low score that a passing mean hides, and then how the run ended.
func (s *State) reportScore(r *text.Report, best *Round) {
	for _, d := range Dimensions(best.Scored.Assessment, r.Voice) {
		if d.Score < 50*events.Hundredth && best.Scored.Score >= s.Settings.Threshold {
			r.Add(r.Say(
				"> **Warning:** the mean passed, but %s scored only %s.",
				"> **주의:** 평균은 기준을 넘었지만 %s 점수는 %s에 그쳤습니다.",
				d.Name, d.Score))
		}
	}
	footer := r.Say("Quality: %s · rounds: %d", "품질: %s · 정제 라운드: %d", best.Scored.Score, len(s.History()))
	if s.Result != nil {
		footer += r.Say(" · stopped: %s", " · 종료: %s", StopReason(s.Result.Socratic.TerminationReason, r.Voice))
	}
	r.Add("*" + footer + "*")
	if s.SelfAssessed() {
		r.Add(r.Say(
			"*The scores are self-assessed: the host wrote the answers and judged them.*",
			"*점수는 자기 평가입니다. 호스트가 답변을 쓰고 직접 채점했습니다.*"))
	}
}
