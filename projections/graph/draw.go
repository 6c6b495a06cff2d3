package graph

import (
	"cmp"
	"errors"
	"strconv"
	"strings"

	"github.com/ponder/ponder/events"
)

const neutral = 50 * events.Hundredth

// A sketch is what the graph must remember of a run to draw its next thought.
type sketch struct {
	root, answer, best, followUp, synthesis string
	bestScore                               events.Score
	scored                                  []*Node // the answers, by round
	moves                                   map[events.Persona]string
	decisions                               []string
	question                                *events.QuestionAsked
}

// A pen draws the thoughts of one event, with the ids that the event allots.
type pen struct {
	graph *Graph
	event events.Event
	ids   []string
	by    Standing
	err   error
}

// draw adds a thought under the target of its first edge, and returns its id. Edges to nothing are left out.
func (p *pen) draw(kind events.ThoughtType, content string, confidence events.Score, edges ...events.Edge) string {
	if len(p.ids) == 0 {
		p.err = errors.New("it has too few thoughts")
		return ""
	}
	thought := events.Thought{ID: p.ids[0], Type: kind, Content: content, Confidence: confidence}
	p.ids = p.ids[1:]
	if p.graph.Node(thought.ID) != nil {
		return thought.ID // a signal that an earlier scan drew
	}
	for _, edge := range edges {
		if edge.To != "" {
			thought.Parent, thought.Edges = cmp.Or(thought.Parent, edge.To), append(thought.Edges, edge)
		}
	}
	if started, ok := p.event.Data.(*events.RunStarted); ok {
		thought.Branch = string(started.Protocol) + "-" + strconv.Itoa(started.Run)
	}
	p.err = cmp.Or(p.err, p.graph.add(thought, p.event, p.by))
	return thought.ID
}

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

// draw puts a run's event on the graph.
func (g *Graph) draw(e events.Event) error {
	p := &pen{graph: g, event: e, by: ByModel}
	if drawer, ok := e.Data.(events.Drawer); ok {
		p.ids = drawer.Drawing().Thoughts
	}
	if started, ok := e.Data.(*events.RunStarted); ok {
		p.by = ByUser
		g.runs = append(g.runs, &sketch{root: p.draw(events.QuestionThought, started.Input, neutral), moves: map[events.Persona]string{}})
		return p.err
	}
	number := len(g.runs)
	if chosen, ok := e.Data.(*events.MoveChosen); ok {
		number = min(number, chosen.Run)
	}
	if number > 0 {
		s := g.runs[number-1]
		s.drawSocratic(p)
		s.drawDebate(p)
		s.drawThink(p)
	}
	return p.err
}

func (s *sketch) drawSocratic(p *pen) {
	switch data := p.event.Data.(type) {
	case *events.AnswerDrafted:
		s.answer = p.draw(events.HypothesisThought, data.CoreInsight, neutral, edge(events.DerivesFrom, s.root))
	case *events.AnswerRefined:
		s.answer = p.draw(events.HypothesisThought, data.CoreInsight, neutral, edge(events.Refines, s.answer), edge(events.DerivesFrom, s.followUp))
	case *events.AnswerScored:
		// An answer states no confidence of its own, so it takes its score, and the critique takes the rest.
		if answer := p.graph.Node(s.answer); answer != nil {
			answer.Confidence, s.scored = data.Score, append(s.scored, answer)
		}
		if s.best == "" || data.Score > s.bestScore {
			s.best, s.bestScore = s.answer, data.Score
		}
		s.followUp = p.draw(events.CritiqueThought, data.Critique+"\n"+data.FollowUpQuestion, events.One-data.Score, edge(events.Challenges, s.answer))
	case *events.RunCompleted:
		if result := data.Socratic; result != nil && uint(result.FinalAnswer.Round) < uint(len(s.scored)) {
			p.graph.conclude(s.scored[result.FinalAnswer.Round])
		}
	}
}

func (g *Graph) conclude(answer *Node) {
	answer.Type, g.answer, g.answeredAt = events.ConclusionThought, answer, len(g.Nodes)
}

func (s *sketch) drawDebate(p *pen) {
	about := cmp.Or(s.best, s.root)
	switch data := p.event.Data.(type) {
	case *events.ProblemReframed:
		s.moves[events.Persona(p.event.Source)] = p.draw(events.HypothesisThought, data.NextMove, neutral, edge(events.Parallels, about))
	case *events.DebateSynthesised:
		for _, disagreement := range data.Disagreements {
			var sides []string
			for _, persona := range disagreement.Personas {
				sides = append(sides, s.moves[persona])
			}
			p.draw(events.CritiqueThought, disagreement.Point, neutral/2, edges(events.Contradicts, sides...)...)
		}
		var reasons, picked []string
		for _, pick := range data.Recommended {
			reasons, picked = append(reasons, string(pick.Persona)+": "+pick.Reason), append(picked, s.moves[pick.Persona])
		}
		s.synthesis = p.draw(events.SynthesisThought, strings.Join(reasons, "\n"), neutral, edges(events.Synthesizes, picked...)...)
	case *events.MoveChosen:
		p.by = standing(data.Channel)
		if move := p.graph.Node(s.moves[data.Persona]); move != nil {
			p.draw(events.ConclusionThought, move.Content, events.One, edge(events.Supports, move.ID), edge(events.DerivesFrom, s.synthesis))
		}
	}
}

func (s *sketch) drawThink(p *pen) {
	switch data := p.event.Data.(type) {
	case *events.RequestScanned:
		for _, signal := range data.All() {
			p.draw(events.CritiqueThought, string(signal.ID)+" “"+signal.Evidence+"”: "+signal.Question, signal.Confidence, edge(events.Challenges, s.root))
		}
	case *events.QuestionAsked:
		s.question = data
	case *events.QuestionAnswered:
		if s.question != nil && len(p.ids) > 0 {
			s.drawDecision(p, data)
		}
	case *events.RequestConcluded:
		grounds := append([]string{s.root}, s.decisions...)
		for _, assumption := range data.Assumptions {
			grounds = append(grounds, p.draw(events.AssumptionThought, assumption, neutral, edge(events.DerivesFrom, s.root)))
		}
		p.draw(events.ConclusionThought, cmp.Or(data.ClarifiedIntent, data.ValidatedPlan, data.ScopedPlan, strings.Join(data.NextSteps, " "), data.GoalContract.Outcome),
			neutral, edges(events.DerivesFrom, grounds...)...)
	}
}

// drawDecision draws an answer as a synthesis of the request and its signals, which stops them attacking it.
// A Gate that is not approved is borne out instead.
func (s *sketch) drawDecision(p *pen, answer *events.QuestionAnswered) {
	q, said := s.question, s.question.Said(answer)
	p.by = standing(answer.Channel)
	switch {
	case q.Kind == events.AskMove:
		s.answer = s.best
		s.followUp = p.draw(events.InsightThought, said, events.One, edge(events.Supports, s.moves[events.Persona(answer.Option)]), edge(events.DerivesFrom, cmp.Or(s.synthesis, s.best)))
	case q.Kind.Guards() && answer.Option != events.OptionApprove:
		p.draw(events.ConclusionThought, said, events.One, edges(events.Supports, q.About...)...)
	default:
		s.decisions = append(s.decisions, p.draw(events.SynthesisThought, said, events.One, append(edges(events.Synthesizes, q.About...), edge(events.Refines, s.root))...))
	}
}

func standing(channel events.Channel) Standing {
	if channel.Direct() {
		return ByUser
	}
	return ByRelay
}
