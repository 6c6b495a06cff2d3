package graph

import (
	"cmp"
	"errors"
	"strconv"
	"strings"

	"github.com/ponder/ponder/events"
)

// neutral is the confidence of a thought that states none.
const neutral = 50 * events.Hundredth

// runThoughts is what the graph must remember about a run in order to link the run's next thought.
// Its strings are the ids of thoughts. They are empty until the run has such a thought.
type runThoughts struct {
	root      string // the run's input
	answer    string // the answer that the next score or refinement applies to
	best      string // the answer with the highest score
	bestScore events.Score
	followUp  string  // what the next refinement responds to
	scored    []*Node // the scored answers, by round
	moves     map[events.Persona]string
	synthesis string
	decisions []string
	questions map[string]*events.QuestionAsked // by id
}

// A builder adds the thoughts of one event to a graph. The caller must check err when it has finished.
type builder struct {
	graph *Graph
	event events.Event
	ids   []string // the ids that the event lists for its thoughts, less those already used
	by    Standing
	err   error
}

// add adds a thought and returns its id. It ignores edges that have no target.
// The target of the first remaining edge becomes the thought's parent.
func (b *builder) add(kind events.ThoughtType, content string, confidence events.Score, edges ...events.Edge) string {
	if len(b.ids) == 0 {
		b.err = errors.New("it has too few thoughts")
		return ""
	}
	thought := events.Thought{ID: b.ids[0], Type: kind, Content: content, Confidence: confidence}
	b.ids = b.ids[1:]
	if b.graph.Node(thought.ID) != nil {
		return thought.ID // an earlier scan already added this signal
	}
	for _, edge := range edges {
		if edge.To != "" {
			thought.Parent = cmp.Or(thought.Parent, edge.To)
			thought.Edges = append(thought.Edges, edge)
		}
	}
	if started, ok := b.event.Data.(*events.RunStarted); ok {
		thought.Branch = string(started.Protocol) + "-" + strconv.Itoa(started.Run)
	}
	b.err = cmp.Or(b.err, b.graph.add(thought, b.event, b.by))
	return thought.ID
}

// edges returns an edge of one kind to each target.
func edges(kind events.EdgeType, targets ...string) []events.Edge {
	all := make([]events.Edge, len(targets))
	for i, target := range targets {
		all[i] = events.Edge{To: target, Type: kind}
	}
	return all
}

func edge(kind events.EdgeType, target string) events.Edge {
	return events.Edge{To: target, Type: kind}
}

// applyRunEvent adds the thoughts that one of a run's events stands for. Many events have none.
func (g *Graph) applyRunEvent(e events.Event) error {
	b := &builder{graph: g, event: e, by: ByModel}
	if maker, ok := e.Data.(events.ThoughtMaker); ok {
		b.ids = maker.ThoughtIDs().Thoughts
	}
	if started, ok := e.Data.(*events.RunStarted); ok {
		b.by = ByUser
		root := b.add(events.QuestionThought, started.Input, neutral)
		g.runs = append(g.runs, &runThoughts{
			root:      root,
			moves:     map[events.Persona]string{},
			questions: map[string]*events.QuestionAsked{},
		})
		return b.err
	}
	// An event belongs to the latest run, except that the user can choose a move of an earlier one.
	number := len(g.runs)
	if chosen, ok := e.Data.(*events.MoveChosen); ok {
		number = min(number, chosen.Run)
	}
	if number > 0 {
		r := g.runs[number-1]
		r.applySocratic(b)
		r.applyDebate(b)
		r.applyThink(b)
		r.applyVerify(b)
	}
	return b.err
}

// applySocratic adds each answer as a hypothesis, and each score as a critique of that answer.
func (r *runThoughts) applySocratic(b *builder) {
	switch data := b.event.Data.(type) {
	case *events.AnswerDrafted:
		r.answer = b.add(events.HypothesisThought, data.CoreInsight, neutral, edge(events.DerivesFrom, r.root))
	case *events.AnswerRefined:
		r.answer = b.add(events.HypothesisThought, data.CoreInsight, neutral,
			edge(events.Refines, r.answer), edge(events.DerivesFrom, r.followUp))
	case *events.AnswerScored:
		// An answer states no confidence of its own, so it takes its score, and the critique takes the rest.
		if answer := b.graph.Node(r.answer); answer != nil {
			answer.Confidence = data.Score
			r.scored = append(r.scored, answer)
		}
		if r.best == "" || data.Score > r.bestScore {
			r.best = r.answer
			r.bestScore = data.Score
		}
		critique := data.Critique + "\n" + data.FollowUpQuestion
		r.followUp = b.add(events.CritiqueThought, critique, events.One-data.Score, edge(events.Challenges, r.answer))
	case *events.RunCompleted:
		if result := data.Socratic; result != nil && uint(result.FinalAnswer.Round) < uint(len(r.scored)) {
			b.graph.conclude(r.scored[result.FinalAnswer.Round])
		}
	}
}

// conclude makes the final answer of a Socratic run a conclusion.
func (g *Graph) conclude(answer *Node) {
	answer.Type = events.ConclusionThought
	g.answer = answer
	g.answeredAt = len(g.Nodes)
}

// applyDebate adds the personas' moves, their disagreements, the synthesis and the user's choice.
func (r *runThoughts) applyDebate(b *builder) {
	about := cmp.Or(r.best, r.root)
	switch data := b.event.Data.(type) {
	case *events.ProblemReframed:
		persona := events.Persona(b.event.Source)
		r.moves[persona] = b.add(events.HypothesisThought, data.NextMove, neutral, edge(events.Parallels, about))
	case *events.DebateSynthesised:
		for _, disagreement := range data.Disagreements {
			var sides []string
			for _, persona := range disagreement.Personas {
				sides = append(sides, r.moves[persona])
			}
			b.add(events.CritiqueThought, disagreement.Point, neutral/2, edges(events.Contradicts, sides...)...)
		}
		var reasons, picked []string
		for _, pick := range data.Recommended {
			reasons = append(reasons, string(pick.Persona)+": "+pick.Reason)
			picked = append(picked, r.moves[pick.Persona])
		}
		r.synthesis = b.add(events.SynthesisThought, strings.Join(reasons, "\n"), neutral,
			edges(events.Synthesizes, picked...)...)
	case *events.MoveChosen:
		b.by = standing(data.Channel)
		if move := b.graph.Node(r.moves[data.Persona]); move != nil {
			b.add(events.ConclusionThought, move.Content, events.One,
				edge(events.Supports, move.ID), edge(events.DerivesFrom, r.synthesis))
		}
	}
}

// applyThink adds each signal as a critique of the request, then the user's decisions, and at last the conclusion.
func (r *runThoughts) applyThink(b *builder) {
	switch data := b.event.Data.(type) {
	case *events.RequestScanned:
		for _, signal := range data.All() {
			content := string(signal.ID) + " “" + signal.Evidence + "”: " + signal.Question
			b.add(events.CritiqueThought, content, signal.Confidence, edge(events.Challenges, r.root))
		}
	case *events.QuestionAsked:
		r.questions[data.ID] = data
	case *events.QuestionAnswered:
		if r.questions[data.Question] != nil && len(b.ids) > 0 {
			r.applyAnswer(b, data)
		}
	case *events.RequestConcluded:
		grounds := append([]string{r.root}, r.decisions...)
		for _, assumption := range data.Assumptions {
			id := b.add(events.AssumptionThought, assumption, neutral, edge(events.DerivesFrom, r.root))
			grounds = append(grounds, id)
		}
		content := cmp.Or(data.ClarifiedIntent, data.ValidatedPlan, data.ScopedPlan,
			strings.Join(data.NextSteps, " "), data.GoalContract.Outcome)
		b.add(events.ConclusionThought, content, neutral, edges(events.DerivesFrom, grounds...)...)
	}
}

// applyAnswer adds the user's answer to a question. Most answers become a synthesis of the request and
// the signals asked about, so that those signals no longer attack the request. An answer that does not approve
// a Gate supports the Gate's signals instead. The choice of a move becomes the follow-up to the best answer.
func (r *runThoughts) applyAnswer(b *builder, answer *events.QuestionAnswered) {
	q := r.questions[answer.Question]
	said := q.Said(answer)
	b.by = standing(answer.Channel)
	switch {
	case q.Kind == events.AskMove:
		r.answer = r.best
		move := r.moves[events.Persona(answer.Option)]
		r.followUp = b.add(events.InsightThought, said, events.One,
			edge(events.Supports, move), edge(events.DerivesFrom, cmp.Or(r.synthesis, r.best)))
	case q.Kind.Guards() && answer.Option != events.OptionApprove:
		b.add(events.ConclusionThought, said, events.One, edges(events.Supports, q.About...)...)
	default:
		links := append(edges(events.Synthesizes, q.About...), edge(events.Refines, r.root))
		r.decisions = append(r.decisions, b.add(events.SynthesisThought, said, events.One, links...))
	}
}

// applyVerify adds a review as evidence for the request, or as a critique of it if a clause is broken.
func (r *runThoughts) applyVerify(b *builder) {
	checked, ok := b.event.Data.(*events.ChangeChecked)
	if !ok {
		return
	}
	kind := events.EvidenceThought
	link := events.Supports
	var lines []string
	for _, clause := range checked.Clauses {
		lines = append(lines, strings.TrimSpace(clause.ID+" "+string(clause.Verdict)+". "+clause.Reason))
		if clause.Verdict == events.VerdictBroken {
			kind = events.CritiqueThought
			link = events.Challenges
		}
	}
	b.add(kind, strings.Join(lines, "\n"), neutral, edge(link, r.root))
}

// standing says whether an answer on this channel came from the user directly, or was passed on.
func standing(channel events.Channel) Standing {
	if channel.Direct() {
		return ByUser
	}
	return ByRelay
}
