package graph

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/events"
)

// A builder makes one strategy's thoughts.
type builder struct {
	Think
	parent     string
	confidence events.Score
	next       int
	thoughts   []events.Thought
	err        error
}

// add appends a new thought and returns its id. If parent is not empty, the thought
// gets an edge of type via to it, followed by the edges in more.
func (b *builder) add(
	kind events.ThoughtType, content string, confidence events.Score,
	parent string, via events.EdgeType, more ...events.Edge,
) string {
	thought := events.Thought{
		ID: events.ThoughtID(b.next), Type: kind, Content: strings.TrimSpace(content),
		Confidence: min(max(confidence, 0), events.One),
		Parent:     parent, Edges: more, Branch: b.Branch, Tags: b.Tags,
	}
	if parent != "" {
		thought.Edges = append([]events.Edge{{To: parent, Type: via}}, more...)
	}
	b.thoughts = append(b.thoughts, thought)
	b.next++
	return thought.ID
}

// build returns the event for the request. It also returns the thoughts that are the
// strategy's outcome: the last thought, or every branch of the parallel strategy.
func (b *builder) build() (*events.ThoughtsAdded, []events.Thought, error) {
	var chosen []events.Strategy
	for _, s := range []struct {
		strategy events.Strategy
		given    bool
		build    func()
	}{
		{events.StrategyDialectic, b.Dialectic != nil, b.dialectic},
		{events.StrategyParallel, len(b.Parallel) > 0, b.parallel},
		{events.StrategyAnalogical, b.Analogical != nil, b.analogical},
		{events.StrategyAbductive, b.Abductive != nil, b.abductive},
	} {
		if s.given {
			chosen = append(chosen, s.strategy)
			s.build()
		}
	}
	switch {
	case b.err != nil:
		return nil, nil, b.err
	case slices.ContainsFunc(append([]string{b.Branch}, b.Tags...), func(name string) bool { return len(name) > 200 }):
		return nil, nil, actors.Refuse(actors.ErrInvalid, "a branch or a tag is over the limit of 200 bytes")
	case len(chosen) > 1:
		return nil, nil, actors.Refuse(actors.ErrInvalid, "give one strategy's payload at a time, not %v", chosen)
	case len(chosen) == 1 && chosen[0] == events.StrategyParallel:
		return &events.ThoughtsAdded{Strategy: chosen[0], Topic: b.Content, Thoughts: b.thoughts}, b.thoughts, nil
	case len(chosen) == 1:
		added := &events.ThoughtsAdded{Strategy: chosen[0], Topic: b.Content, Thoughts: b.thoughts}
		return added, b.thoughts[len(b.thoughts)-1:], nil
	case strings.TrimSpace(b.Content) == "":
		return nil, nil, actors.Refuse(actors.ErrInvalid,
			"give content, or one of dialectic, parallel, analogical and abductive")
	}
	b.add(cmp.Or(b.Type, events.AnalysisThought), b.Content, b.confidence, b.parent, events.DerivesFrom)
	return &events.ThoughtsAdded{Strategy: b.Strategy, Thoughts: b.thoughts}, b.thoughts, nil
}

func (b *builder) dialectic() {
	d := b.Dialectic
	thesis := b.add(events.HypothesisThought, d.Thesis, b.confidence, b.parent, events.DerivesFrom)
	last := thesis
	both := []events.Edge(nil)
	if strings.TrimSpace(d.Antithesis) != "" {
		last = b.add(events.CritiqueThought, d.Antithesis, b.confidence-tenth, thesis, events.Contradicts)
		both = []events.Edge{{To: thesis, Type: events.Synthesizes}}
	}
	if strings.TrimSpace(d.Synthesis) != "" {
		b.add(events.SynthesisThought, d.Synthesis, b.confidence+tenth, last, events.Synthesizes, both...)
	}
}

func (b *builder) parallel() {
	for i, branch := range b.Parallel {
		kind := cmp.Or(branch.Type, b.Type, events.AnalysisThought)
		b.add(kind, branch.Content, scoreOr(branch.Confidence, b.confidence), b.parent, events.Parallels)
		b.thoughts[i].Branch = cmp.Or(b.Branch, "parallel") + "-" + strconv.Itoa(b.next-1)
	}
}

func (b *builder) analogical() {
	a := b.Analogical
	source := b.add(events.ObservationThought, a.SourceDomain, 8*tenth, b.parent, events.DerivesFrom)
	mapping := b.add(events.AnalysisThought, a.Mapping, 7*tenth, source, events.DerivesFrom)
	toSource := events.Edge{To: source, Type: events.Abstracts}
	b.add(events.HypothesisThought, a.ProjectedConclusion, b.confidence, mapping, events.DerivesFrom, toSource)
}

func (b *builder) abductive() {
	a := b.Abductive
	observation := b.add(events.ObservationThought, a.Observation, 9*tenth, b.parent, events.DerivesFrom)
	for _, explanation := range a.Explanations {
		plausibility := scoreOr(explanation.Plausibility, neutral)
		b.add(events.HypothesisThought, explanation.Content, plausibility, observation, events.Instantiates)
	}
	hypotheses := b.thoughts[1:]
	best := slices.MaxFunc(hypotheses, func(x, y events.Thought) int { return cmp.Compare(x.Confidence, y.Confidence) })
	if named := a.BestExplanation; strings.TrimSpace(named) != "" {
		if best, b.err = explanation(hypotheses, named); b.err != nil {
			return
		}
	}
	b.add(events.ConclusionThought, best.Content, b.confidence, best.ID, events.DerivesFrom)
}

// explanation returns the hypothesis that named refers to. An exact match wins. Otherwise exactly one
// hypothesis must contain named or be contained in it, and if not, the request is refused.
func explanation(hypotheses []events.Thought, named string) (events.Thought, error) {
	// The leading space makes a match begin at a word, so that "rain" is not found in "drain".
	normalise := func(s string) string { return " " + strings.ToLower(strings.Trim(s, " .!")) }
	wanted := normalise(named)
	var fits []events.Thought
	for _, h := range hypotheses {
		content := normalise(h.Content)
		if content == wanted {
			return h, nil
		}
		if strings.Contains(wanted, content) || strings.Contains(content, wanted) {
			fits = append(fits, h)
		}
	}
	switch len(fits) {
	case 0:
		return events.Thought{}, actors.Refuse(actors.ErrInvalid,
			"bestExplanation %.60q is none of the explanations; repeat one's content, or leave it out", named)
	case 1:
		return fits[0], nil
	}
	return events.Thought{}, actors.Refuse(actors.ErrInvalid,
		"bestExplanation %.60q fits several explanations; repeat one's content", named)
}
