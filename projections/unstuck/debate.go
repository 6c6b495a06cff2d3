package unstuck

import (
	"errors"
	"slices"
	"strings"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections/run"
	"github.com/ponder/ponder/projections/text"
)

// A Debate holds what the personas said in a run. An unstuck run has one, and so does a Socratic run that stalled.
type Debate struct {
	Run       *run.State
	Synthesis *events.Synthesis
	reframed  map[events.Persona]*events.ProblemReframed
}

// NewDebate returns a debate that has not begun.
func NewDebate(r *run.State) *Debate {
	return &Debate{Run: r, reframed: map[events.Persona]*events.ProblemReframed{}}
}

// Evolve applies an event. The caller must first apply it to the debate's Run.
func (d *Debate) Evolve(e events.Event) error {
	switch data := e.Data.(type) {
	case *events.ProblemReframed:
		persona := events.Persona(d.Run.Step(data.Step).Role)
		if !slices.Contains(events.Personas(), persona) {
			return errors.New("its step is no persona's")
		}
		d.reframed[persona] = data
	case *events.DebateSynthesised:
		d.Synthesis = &data.Synthesis
	}
	return nil
}

// Moves returns the reframings in the fixed order of the personas, whatever order they arrived in.
func (d *Debate) Moves() []events.Move {
	moves := []events.Move{}
	for _, persona := range events.Personas() {
		if reframed := d.reframed[persona]; reframed != nil {
			moves = append(moves, events.Move{Persona: persona, Reframing: reframed.Reframing})
		}
	}
	return moves
}

// Move returns a persona's next move, or "" if it gave none.
func (d *Debate) Move(persona events.Persona) string {
	if reframed := d.reframed[persona]; reframed != nil {
		return reframed.NextMove
	}
	return ""
}

// Dropped returns the personas whose steps failed, with the reasons.
func (d *Debate) Dropped() []events.Pick {
	dropped := []events.Pick{}
	for _, step := range d.Run.StepsOf(events.TaskReframe) {
		if step.Failure != nil {
			dropped = append(dropped, events.Pick{Persona: events.Persona(step.Role), Reason: step.Failure.Reason})
		}
	}
	return dropped
}

// Narrate returns the lines of narration for an event of a debate, or for an event that every run has.
func (d *Debate) Narrate(e events.Event, v text.Voice) []string {
	switch data := e.Data.(type) {
	case *events.ProblemReframed:
		line := "[" + string(d.Run.Step(data.Step).Role) + "] " + text.Line(data.NextMove)
		return append(run.NarrateLookups(data.Looked, v), line)
	case *events.DebateSynthesised:
		var recommended []events.Persona
		for _, pick := range data.Recommended {
			recommended = append(recommended, pick.Persona)
		}
		return []string{v.Say(
			"[Synthesis] %d/5 returned · disagreements: %d · recommended: %s",
			"[종합] %d/5 반환 · 의견 충돌 %d건 · 추천: %s",
			len(d.reframed), len(data.Disagreements), text.Join(recommended))}
	}
	return d.Run.Narrate(e, v)
}

// Shortfall returns a Markdown warning that some personas failed, for the top of a report.
// It is empty if none failed, or if only one persona was asked.
func (d *Debate) Shortfall(v text.Voice) string {
	asked := len(d.Run.StepsOf(events.TaskReframe))
	dropped := len(d.Dropped())
	switch {
	case asked <= 1 || dropped == 0:
		return ""
	case dropped == asked:
		return v.Say("> **0/%d personas returned.**", "> **0/%d: 어느 페르소나도 반환하지 못했습니다.**", asked)
	}
	return v.Say("> **%d/%d personas returned.** What follows rests on those alone.",
		"> **%d/%d 페르소나만 반환했습니다.** 아래 내용은 그 범위 안의 비교입니다.", len(d.reframed), asked)
}

// Report adds the sections Options, Dropped, Disagreements and Recommended, with headings of the given level.
func (d *Debate) Report(r *text.Report, level int) {
	shared := d.reportAgreements(r, level)
	r.Heading(level, "Options", "선택지 (Options)")
	var items []string
	for _, move := range d.Moves() {
		var details string
		if !shared[move.Persona] {
			details = r.Say("\n  - Diagnosis: %s", "\n  - 진단: %s", text.Inline(move.Diagnosis))
		}
		if move.Test != "" {
			details += r.Say("\n  - How you will know: %s", "\n  - 판별 방법: %s", text.Inline(move.Test))
		}
		details += r.Say("\n  - Not a retry: %s", "\n  - 재시도와 다른 점: %s", text.Inline(move.DiffersBecause))
		items = append(items, "**"+string(move.Persona)+"**: "+text.Inline(move.NextMove)+details)
	}
	r.List(items)

	r.Heading(level, "Dropped", "탈락 (Dropped)")
	count := r.Say("%d/%d returned", "%d/%d 반환", len(d.reframed), len(d.Run.StepsOf(events.TaskReframe)))
	if dropped := d.Dropped(); len(dropped) == 0 {
		r.List([]string{r.Say("none (%s)", "없음 (%s)", count)})
	} else {
		r.List(append([]string{count}, picks(dropped)...))
	}

	for _, step := range d.Run.StepsOf(events.TaskSynthesise) {
		if step.Failure != nil {
			r.Add(r.Say("> The options could not be compared: %s", "> 선택지를 비교하지 못했습니다: %s",
				text.Inline(step.Failure.Reason)))
		}
	}
	if d.Synthesis == nil {
		return
	}
	r.Heading(level, "Disagreements", "의견 충돌 (Disagreements)")
	items = nil
	for _, disagreement := range d.Synthesis.Disagreements {
		sides := strings.ReplaceAll(text.Inline(text.Join(disagreement.Personas)), ", ", " ↔ ")
		items = append(items, "**"+sides+"**: "+text.Inline(disagreement.Point))
	}
	r.List(items)
	r.Heading(level, "Recommended", "추천 (Recommended)")
	r.List(picks(d.Synthesis.Recommended))
}

// reportAgreements adds each shared diagnosis once, and returns the personas that share one.
func (d *Debate) reportAgreements(r *text.Report, level int) map[events.Persona]bool {
	shared := map[events.Persona]bool{}
	if d.Synthesis == nil || len(d.Synthesis.Agreements) == 0 {
		return shared
	}
	var items []string
	for _, agreement := range d.Synthesis.Agreements {
		item := "**" + text.Inline(text.Join(agreement.Personas)) + "**: " + text.Inline(agreement.Diagnosis)
		if agreement.Differ != "" {
			item += r.Say("\n  - Their moves differ: %s", "\n  - 방법의 차이: %s", text.Inline(agreement.Differ))
		}
		items = append(items, item)
		for _, persona := range agreement.Personas {
			shared[persona] = true
		}
	}
	r.Heading(level, "Shared diagnosis", "공통 진단")
	r.List(items)
	return shared
}

// picks returns a Markdown list item for each persona and its reason.
func picks(all []events.Pick) []string {
	var items []string
	for _, pick := range all {
		items = append(items, "**"+text.Inline(string(pick.Persona))+"**: "+text.Inline(pick.Reason))
	}
	return items
}
