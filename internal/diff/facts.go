package diff

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections"
	"github.com/ponder/ponder/projections/run"
	"github.com/ponder/ponder/projections/socratic"
	"github.com/ponder/ponder/projections/text"
	"github.com/ponder/ponder/projections/think"
	"github.com/ponder/ponder/projections/unstuck"
	"github.com/ponder/ponder/projections/verify"
)

// A fact is one decision or conclusion. Its name and its value are compared, and are the same in every language.
// Its label and its words say them to a reader.
type fact struct {
	name, value  string
	label, words string
}

// facts are a session's decisions and conclusions.
type facts struct {
	text.Voice
	// run is the number of the run whose facts are being noted, or 0.
	run    int
	order  []string
	byName map[string]fact
}

func (f *facts) note(name, label string, value any, words string) {
	if f.run > 1 {
		name = "run " + strconv.Itoa(f.run) + ": " + name
		label = f.Say("Run %d: %s", "실행 %d: %s", f.run, label)
	}
	if _, taken := f.byName[name]; taken {
		name += " (again)"
		label += f.Say(" (again)", " (다시)")
	}
	f.order = append(f.order, name)
	f.byName[name] = fact{name, fmt.Sprint(value), label, words}
}

// noteText notes a fact whose value is in words already.
func (f *facts) noteText(name, label, words string) { f.note(name, label, words, words) }

func (f *facts) noteYesOrNo(name, label string, yes bool) {
	words := f.Say("no", "아니요")
	if yes {
		words = f.Say("yes", "예")
	}
	f.note(name, label, yes, words)
}

func factsOf(s *projections.Session, v text.Voice) *facts {
	f := &facts{Voice: v, byName: map[string]fact{}}
	for i, r := range s.Runs {
		f.run = i + 1
		f.noteText("input", f.Say("The request", "요청"), r.Started.Input)
		for _, q := range r.Questions {
			f.noteQuestion(q)
		}
		f.noteRun(r)
		f.note("status", f.Say("Status", "상태"), r.Status(), r.Status().Name(v))
	}
	f.run = 0
	for _, n := range s.Graph.Nodes {
		if n.Author == events.Agent {
			f.noteText(n.ID, f.Say("Thought %d", "사고 %d", events.ThoughtNumber(n.ID)), n.Content+" "+n.Pruned)
		}
	}
	return f
}

func (f *facts) noteQuestion(q *run.Question) {
	name := q.Text
	label := q.Text
	if q.Kind.Guards() {
		var signals []string
		for _, id := range q.Signals {
			signals = append(signals, think.SignalName(id, f.Voice))
		}
		name = string(q.Kind) + " " + text.Join(q.Signals)
		label = f.Say("Approval", "승인")
		if q.Kind == events.AskConfirm {
			label = f.Say("Confirmation", "재확인")
		}
		label = strings.TrimSuffix(label+": "+text.Join(signals), ": ")
	}
	if q.Answer == nil {
		f.note(name, label, "(open)", f.Say("(not answered yet)", "(아직 답하지 않음)"))
	} else {
		f.noteText(name, label, q.Said())
	}
}

func (f *facts) noteRun(r *projections.Run) {
	switch state := r.Protocol.(type) {
	case *socratic.State:
		scores := state.Scores()
		f.note("scores", f.Say("Scores", "점수"), scores, strings.Trim(fmt.Sprint(scores), "[]"))
	case *unstuck.State:
		for _, move := range state.Debate.Moves() {
			f.noteText(string(move.Persona), f.Say("The %s's move", "%s의 제안", move.Persona), move.NextMove)
		}
		f.noteText("chosen", f.Say("The chosen move", "선택한 제안"), string(state.Chosen))
	}
	switch result := r.Result; {
	case result == nil:
	case result.Socratic != nil:
		f.noteText("core insight", f.Say("Core insight", "핵심 통찰"), result.Socratic.FinalAnswer.CoreInsight)
		reason := result.Socratic.TerminationReason
		f.note("stopped for", f.Say("Why it stopped", "종료 이유"), reason, socratic.StopReason(reason, f.Voice))
	case result.Unstuck != nil:
		for _, pick := range result.Unstuck.Recommended {
			label := f.Say("Recommended: %s", "추천: %s", pick.Persona)
			f.noteText("recommended "+string(pick.Persona), label, pick.Reason)
		}
	case result.Verify != nil:
		f.noteYesOrNo("fits", f.Say("The change fitted", "변경이 적합했는가"), result.Verify.Fits)
		for _, clause := range result.Verify.Clauses {
			label := f.Say("Clause %s", "조항 %s", clause.ID)
			f.note("clause "+clause.ID, label, clause.Verdict, verify.VerdictName(clause.Verdict, f.Voice))
		}
	case result.Think != nil:
		f.noteThink(result.Think)
	default:
		whole, _ := json.Marshal(result) // A protocol with no wording here is compared by its whole result.
		f.noteText("result", f.Say("The result", "결과"), string(whole))
	}
}

func (f *facts) noteThink(result *events.ThinkResult) {
	f.noteYesOrNo("proceed", f.Say("The work may go ahead", "진행해도 되는가"), result.Proceed)
	for _, phase := range result.Phases {
		words := strings.TrimSuffix(think.PhaseReason(phase.Reason, f.Voice)+": "+phase.Gives, ": ")
		label := f.Say("The phase %s", "%s 단계", phase.Name)
		f.note("phase "+string(phase.Name), label, string(phase.Reason)+" "+phase.Gives, words)
	}
	if goal := result.GoalContract; goal != nil {
		f.noteGoal("outcome", goal.Outcome)
		f.noteGoal("metric", goal.Metric)
		f.noteGoal("boundary", goal.Boundary)
		f.noteGoal("priority", goal.Priority)
	}
	if result.Verification != nil {
		f.noteYesOrNo("fits", f.Say("The result fitted", "결과가 적합했는가"), result.Verification.Fits)
	}
	f.noteText("next steps", f.Say("Next steps", "다음 단계"), text.Join(result.NextSteps))
}

func (f *facts) noteGoal(part, value string) {
	words := value
	if value == events.Undefined {
		words = f.Say("(not stated)", "(정하지 않음)")
	}
	f.note(part, think.GoalPart(part, f.Voice), value, words)
}
