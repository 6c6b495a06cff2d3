package socratic

import (
	"slices"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections/text"
)

// settledFrom is the probability below which a report calls its answer unsettled.
const settledFrom = 70 * events.Hundredth

// reportProbability adds how likely the answer is to be right and, if that is low, what would settle it.
func reportProbability(r *text.Report, best *Round) {
	probability := best.Probability()
	switch {
	case probability == nil:
		return
	case best.Contradicted():
		r.Add(r.Say("> **Evidence contradicts this answer,** and no other held. Do not rely on it.",
			"> **근거가 이 답변과 어긋나며,** 다른 답변도 성립하지 않았습니다. 이 답변에 기대지 마세요."))
		return
	}
	r.Add(r.Say("> **Probability that it is right: %s,** by the model's own estimate.",
		"> **맞을 확률: %s** (모델 스스로의 추정)", *probability))
	if *probability < settledFrom {
		settles := best.Scored.Check
		if settles == "" || best.Checked != nil && best.Checked.Judged() {
			settles = best.Scored.FollowUpQuestion
		}
		r.Add(r.Say("> **It is unsettled.** What would settle it: %s", "> **아직 확실하지 않습니다.** 확인할 것: %s",
			text.Inline(settles)))
	}
}

// reportEvidence tells what was checked from what was only argued.
func (s *State) reportEvidence(r *text.Report, best *Round) {
	var items, paths []string
	for _, round := range s.Rounds {
		about := ""
		if round.Number != best.Number {
			about = r.Say(" (about the answer of round %d)", " (라운드 %d의 답변에 대해)", round.Number)
		}
		if round.Checked != nil && round.Checked.Ran {
			items = append(items, text.Clip(round.Scored.Check, 200)+" → “"+text.Clip(round.Checked.Output, 200)+"”: "+
				checkOutcome(round.Checked.Trial, r.Voice)+about)
		}
		if round.Scored != nil && round.Scored.ContradictedBy != "" {
			quotation := round.Scored.ContradictedBy
			items = append(items, r.Say("“%s”%s contradicts it", "“%s”%s: 답변과 어긋납니다",
				text.Clip(quotation, 200), s.Caveat(quotation, r.Voice))+about)
		}
		for _, excerpt := range round.Excerpts {
			if !slices.Contains(paths, excerpt.Path) {
				paths = append(paths, excerpt.Path)
			}
		}
	}
	if len(paths) > 0 {
		items = append(items, r.Say("Read: %s", "읽은 것: %s", text.Join(paths)))
	}
	if len(items) == 0 {
		r.Add(r.Say("*Nothing was checked: the answer is only argued.*", "*확인한 것은 없습니다. 논증만으로 낸 답변입니다.*"))
		return
	}
	r.Heading(2, "What was checked", "확인한 것")
	r.TextList(items)
	r.Add(r.Say("*The rest is only argued.*", "*나머지는 논증일 뿐입니다.*"))
}

func checkOutcome(trial events.Trial, v text.Voice) string {
	switch {
	case !trial.Ran:
		return v.Say("not run", "실행하지 않음")
	case !trial.Judged():
		return v.Say("the host ran it, but the output was not judged", "호스트가 실행했지만, 출력은 판정하지 않았습니다")
	case trial.Refuted():
		return v.Say("the host ran it, and it refutes the answer", "호스트가 실행했고, 답변을 반박합니다")
	}
	return v.Say("the host ran it, and the answer held", "호스트가 실행했고, 답변이 유지됩니다")
}
