package contract

import (
	"slices"
	"strings"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections/adopt"
	"github.com/ponder/ponder/projections/socratic"
	"github.com/ponder/ponder/projections/text"
	"github.com/ponder/ponder/projections/think"
	"github.com/ponder/ponder/projections/unstuck"
)

// The functions here fill a draft from a completed run. Unless the status is accepted,
// the first block of the outcome says why.

func (d *Draft) fillFromThink(s *think.State) {
	v := d.voice
	result := s.Result.Think
	d.Clauses = ClausesOf(s)
	switch {
	case result.DryRun && result.Proceed:
		d.Status = proposed
		d.outcome = []string{v.Say("Nothing is decided yet: this was a dry run.", "미리 보기였으므로 아직 결정된 것이 없습니다.")}
	case !result.Proceed:
		d.Status = rejected
		d.outcome = []string{v.Say(
			"**Do not go ahead.** The request has a risk that needs approval, and it was not approved.",
			"**진행하지 않습니다.** 승인이 필요한 위험이 있으나 승인되지 않았습니다.")}
	}
	d.addDecisions()
	if len(d.outcome) == 0 {
		d.outcome = []string{v.Say("Go ahead as requested.", "요청한 대로 진행합니다.")}
	}
	if c := s.Conclusion; c != nil {
		if c.ClarifiedIntent != "" {
			d.context = append(d.context, v.Say("What is meant: %s", "구체적인 의도: %s", inline(c.ClarifiedIntent)))
		}
		plans := slices.Compact(inlineAll([]string{c.ScopedPlan, c.ValidatedPlan}))
		d.outcome = append(d.outcome, labelled(v.Say("The plan:", "계획:"), plans))
		d.nextSteps = inlineAll(c.NextSteps)
	}
	var earlier []string
	for _, clause := range result.ReliedOn {
		earlier = append(earlier, inline(clause.Ref)+": "+inline(clause.Text))
	}
	d.context = append(d.context, labelled(v.Say("Earlier decisions that apply:", "적용되는 이전 결정:"), earlier))
	for _, decision := range result.Decisions {
		if decision.By == events.ByAssumption {
			d.assumptions = append(d.assumptions, inline(decision.Answer))
		}
	}
	for _, open := range result.Deferred {
		point := inline(open.Question)
		if open.Stakes == events.StakesHigh {
			point += v.Say(" **(high stakes)**", " **(영향 큼)**")
		}
		d.openPoints = append(d.openPoints, point)
	}
	d.addRisks(result)
}

// addDecisions adds the options of each decision, the choice, who made it and what follows from it.
func (d *Draft) addDecisions() {
	v := d.voice
	var deciders []string
	choices := map[string][]string{}
	for _, clause := range d.Clauses {
		if clause.Chosen == nil {
			continue
		}
		chosen := inline(clause.Chosen.Label)
		options := []string{v.Say("**Chosen:** %s", "**채택:** %s", chosen)}
		for _, other := range clause.TurnedDown {
			option := v.Say("Turned down: %s", "제외: %s", inline(other.Label))
			if other.Consequence != "" {
				option += " — " + inline(other.Consequence)
			}
			options = append(options, option)
		}
		d.options = append(d.options, "### "+clause.ID+": "+headingText(clause.Question), list(options))
		who := v.Say("The requester chose%s:", "요청자가 다음과 같이 결정했습니다%s:", relayNote(clause.Channel, v))
		if choices[who] == nil {
			deciders = append(deciders, who)
		}
		choices[who] = append(choices[who], clause.ID+": "+chosen)
		if clause.Chosen.Consequence != "" {
			d.consequences = append(d.consequences, clause.ID+": "+inline(clause.Chosen.Consequence))
		}
	}
	for _, who := range deciders {
		d.outcome = append(d.outcome, labelled(who, choices[who]))
	}
}

// relayNote says that an agent or a command passed an answer on. It is empty if Ponder saw the user give it.
func relayNote(channel events.Channel, v text.Voice) string {
	if channel.Direct() {
		return ""
	}
	return v.Say(" (relayed by an agent or a command)", " (에이전트나 명령으로 전달됨)")
}

func (d *Draft) addRisks(result *events.ThinkResult) {
	v := d.voice
	describe := func(risk events.Finding) string {
		_, kind, _ := strings.Cut(think.SignalName(risk.Signal, v), " ")
		return "“" + inline(risk.Evidence) + "” (" + kind + "): "
	}
	for _, gate := range result.Gates {
		approval := v.Say("**not approved**", "**승인되지 않음**")
		if gate.ApprovedVia != "" {
			approval = v.Say("approved by the requester", "요청자가 승인함") + relayNote(gate.ApprovedVia, v)
		}
		d.risks = append(d.risks, describe(gate)+approval)
	}
	for _, advisory := range result.Advisories {
		d.risks = append(d.risks, describe(advisory)+inline(advisory.Question))
	}
}

// fillFromAdopt records the clauses that were drawn out of some prose.
func (d *Draft) fillFromAdopt(s *adopt.State) {
	v := d.voice
	d.Clauses = s.Result.Adopt.Clauses
	d.outcome = []string{v.Say("A model drew the clauses from %s.", "모델이 %s 문서에서 조항을 뽑았습니다.",
		inline(s.Started.Context[0].Name))}
	if !s.Result.Adopt.Adopted {
		d.Status = rejected
	}
	if !s.Settings.Plan {
		d.Commit = ""
	}
}

// fillFromSocratic records an answer as a proposal, since a model reached it and no person has accepted it.
func (d *Draft) fillFromSocratic(s *socratic.State) {
	v := d.voice
	result := s.Result.Socratic
	answer := result.FinalAnswer
	d.Status = proposed
	d.Clauses = []events.Clause{{ID: "answer", Text: answer.CoreInsight}}
	var examined []string
	for _, exchange := range result.QAHistory {
		examined = append(examined, inline(exchange.Question)+" → "+inline(exchange.AnswerSummary))
	}
	d.context = []string{labelled(v.Say("Questions that were examined:", "검토한 질문:"), examined)}
	d.addMoves(s.Debate, "")
	basis := v.Say("This answer is a model's proposal. It scored %s out of 1",
		"이 답은 모델의 제안입니다. 점수는 1점 만점에 %s", answer.Confidence)
	if s.SelfAssessed() {
		basis += v.Say(", by its own assessment.", "점이며, 자기 평가입니다.")
	} else {
		basis += v.Say(".", "점입니다.")
	}
	d.outcome = []string{
		basis,
		inline(answer.CoreInsight),
		labelled(v.Say("Reasons:", "근거:"), inlineAll(answer.SupportingPoints)),
	}
	d.openPoints = inlineAll(answer.Limitations)
	d.nextSteps = inlineAll(answer.FurtherExploration)
}

// fillFromUnstuck records the move that the user chose. Until there is one, the record has no clause.
func (d *Draft) fillFromUnstuck(s *unstuck.State) {
	v := d.voice
	result := s.Result.Unstuck
	if approach := inline(s.Settings.CurrentApproach); approach != "" {
		d.context = append(d.context, v.Say("The approach so far: %s", "지금까지의 접근: %s", approach))
	}
	d.context = append(d.context, labelled(v.Say("What failed:", "실패한 시도:"), inlineAll(s.Settings.FailedAttempts)))
	d.addMoves(s.Debate, s.Chosen)
	switch {
	case !result.Stuck:
		d.Status = proposed
		d.outcome = []string{v.Say("No new approach is needed: %s", "새 접근이 필요하지 않습니다: %s", inline(result.Reason))}
	case s.Chosen == "":
		d.Status = proposed
		d.outcome = []string{v.Say("No option has been chosen yet.", "아직 선택하지 않았습니다.")}
	default:
		move := s.Debate.Move(s.Chosen)
		d.Clauses = []events.Clause{{ID: "move", Text: move}}
		d.outcome = []string{v.Say("The requester chose **%s**: %s", "요청자가 **%s** 안을 선택했습니다: %s",
			inline(string(s.Chosen)), inline(move))}
	}
	var recommended []string
	for _, pick := range result.Recommended {
		recommended = append(recommended, "**"+inline(string(pick.Persona))+"**: "+inline(pick.Reason))
	}
	d.outcome = append(d.outcome, labelled(v.Say("The model recommended:", "모델의 추천:"), recommended))
	for _, disagreement := range result.Disagreements {
		d.openPoints = append(d.openPoints, inline(disagreement.Point+" ("+text.Join(disagreement.Personas)+")"))
	}
	for _, dropped := range result.Dropped {
		d.openPoints = append(d.openPoints, v.Say("The %s gave no option: %s", "%s 안은 받지 못했습니다: %s",
			inline(string(dropped.Persona)), inline(dropped.Reason)))
	}
}

// addMoves adds the personas' moves as the considered options.
func (d *Draft) addMoves(debate *unstuck.Debate, chosen events.Persona) {
	var items []string
	for _, move := range debate.Moves() {
		label := "**" + string(move.Persona) + "**"
		if move.Persona == chosen {
			label += d.voice.Say(" (chosen)", " (채택)")
		}
		items = append(items, d.voice.Say(
			"%s: %s\n  - Diagnosis: %s\n  - What is new: %s", "%s: %s\n  - 진단: %s\n  - 새로운 점: %s",
			label, inline(move.NextMove), inline(move.Diagnosis), inline(move.DiffersBecause)))
	}
	d.options = []string{list(items)}
}
