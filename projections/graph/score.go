package graph

import (
	"slices"

	"github.com/ponder/ponder/events"
)

// Factors are the steps from a thought's confidence to its score.
type Factors struct {
	// Support and Attack each combine the strengths of the thoughts on that side: 1 − Π(1 − strength).
	Support  events.Score `json:"support"`
	Attack   events.Score `json:"attack"`
	Strength events.Score `json:"strength"`

	DepthPenalty   events.Score `json:"depth_penalty"`
	KnowledgeBoost events.Score `json:"knowledge_boost"`
	Score          events.Score `json:"score"`
}

// Scores holds the factors of a graph's thoughts, from one thought to the newest.
// They are valid only until the graph changes.
type Scores struct {
	graph   *Graph
	from    int
	factors []Factors
}

// Score scores every thought.
func (g *Graph) Score() Scores { return g.scoreFrom(0) }

// ScoreFrom scores a thought and all that are newer. Only newer thoughts affect
// a thought's score, so scoring the latest few costs the same in a graph of any size.
func (g *Graph) ScoreFrom(oldest *Node) Scores { return g.scoreFrom(oldest.index) }

func (g *Graph) scoreFrom(from int) Scores {
	s := Scores{g, from, make([]Factors, len(g.Nodes)-from)}
	for i, n := range slices.Backward(g.Nodes[from:]) {
		s.factors[i] = s.computeFactors(n)
	}
	return s
}

// Of returns a thought's factors. The thought must be among those that were scored.
func (s Scores) Of(n *Node) Factors { return s.factors[n.index-s.from] }

// times multiplies two fixed-point scores, and rounds to the nearest value.
func times(a, b events.Score) events.Score { return (a*b + events.One/2) / events.One }

// computeFactors scores one thought. The thoughts that support or attack it must be scored already.
// It applies DF-QuAD (Rago, Toni, Aurisicchio and Baroni, 2016), and then adjusts for depth and knowledge.
func (s Scores) computeFactors(n *Node) Factors {
	var f Factors
	for _, from := range n.In {
		if !from.Active() || !from.argues() {
			continue
		}
		switch strength := s.Of(from.Node).Strength; {
		case from.Via == events.Supports:
			f.Support += times(events.One-f.Support, strength)
		case from.Via.Attacks() && !reconciled(from.Node, n):
			f.Attack += times(events.One-f.Attack, strength)
		}
	}
	if w := n.Confidence; f.Support > f.Attack {
		f.Strength = w + times(events.One-w, f.Support-f.Attack)
	} else {
		f.Strength = w - times(w, f.Attack-f.Support)
	}
	f.DepthPenalty = events.Score(min(n.Depth, 10)) * events.Hundredth
	for _, item := range n.Knowledge {
		f.KnowledgeBoost = min(f.KnowledgeBoost+times(5*events.Hundredth, item.Relevance), 15*events.Hundredth)
	}
	f.Score = min(max(f.Strength-f.DepthPenalty+f.KnowledgeBoost, 0), events.One)
	return f
}

// reconciled reports whether an active synthesis joins an objection to its target.
func reconciled(objection, target *Node) bool {
	return slices.ContainsFunc(objection.In, func(by Link) bool {
		synthesizes := slices.ContainsFunc(by.Out, func(l Link) bool { return l.Via == events.Synthesizes })
		isSynthesis := by.Type == events.SynthesisThought || synthesizes
		if !by.Active() || !isSynthesis || by.Via.Attacks() {
			return false
		}
		return slices.ContainsFunc(by.Out, func(l Link) bool { return l.Node == target && !l.Via.Attacks() })
	})
}

// mean is the mean score of the active thoughts among nodes, or 0 if there is none.
func (s Scores) mean(nodes []*Node) events.Score {
	var sum, count events.Score
	for _, n := range nodes {
		if n.Active() {
			sum += s.Of(n).Score
			count++
		}
	}
	return sum / max(count, 1)
}

// A View is a scored thought, as JSON shows it.
type View struct {
	ID         string             `json:"id"`
	Type       events.ThoughtType `json:"type"`
	Content    string             `json:"content"`
	Confidence events.Score       `json:"confidence"`
	Factors
	Status    string             `json:"status"` // active or pruned
	PrunedFor string             `json:"pruned_for,omitempty"`
	Parent    string             `json:"parent,omitempty"`
	Depth     int                `json:"depth"`
	Branch    string             `json:"branch"`
	Tags      []string           `json:"tags,omitempty"`
	Knowledge []events.Knowledge `json:"knowledge,omitempty"`
	Author    events.Role        `json:"author"`
	By        Standing           `json:"by"`
	Event     int                `json:"event"`
	Topic     string             `json:"topic,omitempty"`

	// ConfidenceFrom says where Confidence came from: think, stated, review, decision or default.
	ConfidenceFrom string `json:"confidence_from"`
}

// View returns a thought and its factors in the form that is written as JSON.
func (s Scores) View(n *Node) View {
	status := "active"
	if !n.Active() {
		status = "pruned"
	}
	return View{
		ID:         n.ID,
		Type:       n.Type,
		Content:    n.Content,
		Confidence: n.Confidence,
		Factors:    s.Of(n),
		Status:     status,
		PrunedFor:  n.Pruned,
		Parent:     n.Parent,
		Depth:      n.Depth,
		Branch:     n.Branch,
		Tags:       n.Tags,
		Knowledge:  n.Knowledge,
		Author:     n.Author,
		By:         n.By,
		Event:      n.Event,
		Topic:      n.Topic,

		ConfidenceFrom: string(n.basis),
	}
}

// An EdgeView is an edge, as JSON shows it.
type EdgeView struct {
	From string `json:"from"`
	events.Edge
}

// A Document is a whole graph, as JSON shows it.
type Document struct {
	Confidence events.Score `json:"overall_confidence"`
	Thoughts   []View       `json:"thoughts"`
	Edges      []EdgeView   `json:"edges"`
}

// Document returns the whole graph, with its scores, in the form that is written as JSON.
func (g *Graph) Document() Document {
	s := g.Score()
	d := Document{s.mean(g.Nodes), []View{}, []EdgeView{}}
	for _, n := range g.Nodes {
		d.Thoughts = append(d.Thoughts, s.View(n))
		for _, edge := range n.Edges {
			d.Edges = append(d.Edges, EdgeView{n.ID, edge})
		}
	}
	return d
}
