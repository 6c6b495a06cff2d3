package service

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ponder/ponder/actors"
	graphrules "github.com/ponder/ponder/actors/graph"
	"github.com/ponder/ponder/internal/index"
	"github.com/ponder/ponder/projections"
	"github.com/ponder/ponder/projections/graph"
	"github.com/ponder/ponder/projections/text"
)

// An Explanation says why a thought stands.
type Explanation struct {
	Session string `json:"session"`
	// Decision is set if the thought is the user's choice, or if a clause was asked about.
	Decision *index.Finding `json:"decision,omitempty"`
	graph.Grounds

	choices map[string]*index.Finding // the session's choices, by their thoughts
}

// Explain explains what some words name in a session. If first names no session, it is one of the words,
// and the best match of [Service.Recall] is explained.
func (s *Service) Explain(
	ctx context.Context, first string, words []string,
) (*projections.Session, Explanation, error) {
	state, err := s.At(ctx, first, 0)
	if err == nil {
		explanation, err := why(state, strings.TrimSpace(strings.Join(words, " ")))
		if explanation.Decision != nil {
			s.holdToContract(ctx, explanation.Decision)
		}
		return state, explanation, err
	}
	query := first + " " + strings.Join(words, " ")
	// A short first word may also be the start of several ids.
	noSession := errors.Is(err, actors.ErrNotFound) ||
		errors.Is(err, actors.ErrInvalid) && (len(words) > 0 || NamesRecord(first))
	if !noSession || len(index.ParseWords(query)) == 0 || strings.EqualFold(first, "last") {
		return nil, Explanation{}, err
	}
	found, recallErr := s.Recall(ctx, query, 1)
	if recallErr != nil {
		return nil, Explanation{}, recallErr
	}
	if len(found) == 0 {
		return nil, Explanation{}, fmt.Errorf("%w. Nor does any decision or conclusion have those words", err)
	}
	if found[0].Session == "" { // Only a record has it, so there is no graph to show.
		return &projections.Session{}, Explanation{Decision: &found[0]}, nil
	}
	if state, err = s.At(ctx, found[0].Session, 0); err != nil {
		return nil, Explanation{}, err
	}
	explanation, err := explain(state, found[0].Thought, &found[0])
	return state, explanation, err
}

// why explains a session's conclusion if subject is empty. Otherwise it looks for a thought with that id,
// then a clause with that id, then a decision or conclusion with those words, and then any thought with them.
func why(state *projections.Session, subject string) (Explanation, error) {
	if conclusion := state.Graph.Conclusion(); subject == "" && conclusion != nil {
		return explain(state, conclusion.ID, nil)
	}
	byID, err := explain(state, subject, nil)
	words := index.ParseWords(subject)
	if err == nil || len(words) == 0 || strings.HasPrefix(strings.ToLower(subject), "thought_") {
		return byID, err
	}
	findings := index.Findings(state)
	for _, f := range slices.Backward(findings) {
		if strings.EqualFold(f.Clause, subject) {
			return explain(state, f.Thought, &f)
		}
	}
	if best := index.Best(findings, words); best != nil {
		return explain(state, best.Thought, best)
	}
	for _, n := range slices.Backward(state.Graph.Nodes) {
		if words.Match(n.Content) {
			return explain(state, n.ID, nil)
		}
	}
	return Explanation{}, fmt.Errorf("%w. Nor does any clause or thought of the session match it", err)
}

// explain explains the thought with an id. found is the finding that led to it, or nil.
func explain(state *projections.Session, thought string, found *index.Finding) (Explanation, error) {
	n, err := graphrules.Find(&state.Graph, thought)
	if err != nil {
		return Explanation{}, err
	}
	e := Explanation{Session: state.ID, Grounds: state.Graph.Why(n), choices: map[string]*index.Finding{}}
	for _, f := range index.Findings(state) {
		if f.Chosen != nil {
			e.choices[f.Thought] = &f
		}
	}
	e.Decision = e.choices[n.ID]
	if found != nil && (found.Chosen != nil || found.Clause != "") {
		e.Decision = found
	}
	return e, nil
}

// Report returns the explanation as Markdown. A decision comes before the arithmetic of its score.
func (e Explanation) Report(v text.Voice) string {
	if e.Session == "" {
		return "# " + text.Inline(text.Clip(e.Decision.Text, 100)) + "\n\n" + e.Decision.Report(v) + "\n"
	}
	// The thought of a choice holds only the answer, which says little without its question.
	e.Decisions = slices.Clone(e.Decisions)
	for i, decision := range e.Decisions {
		if choice := e.choices[decision.ID]; choice != nil {
			e.Decisions[i].Content = text.Clip(choice.Question, 200) + " → " + choice.Chosen.Label
		}
	}
	report := e.Grounds.Report(v)
	if e.Decision == nil {
		return report
	}
	heading, score, _ := strings.Cut(report, "\n\n")
	return heading + "\n\n" + e.Decision.Report(v) + "\n\n## " + v.Say("Score", "점수") + "\n\n" + score
}
