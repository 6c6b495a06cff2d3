package graph

import (
	"slices"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections/text"
)

// Grounds are the thoughts that a thought depends on, and the objections to them.
type Grounds struct {
	Thought     View        `json:"thought"`
	Decisions   []View      `json:"decisions"`
	Evidence    []View      `json:"evidence"`
	Assumptions []View      `json:"assumptions"`
	Objections  []Objection `json:"objections"`
	Reasoning   []View      `json:"reasoning"`
}

// An Objection is a thought that attacks one of the grounds.
type Objection struct {
	View
	Against  string `json:"against"`
	Answered bool   `json:"answered"`
}

// Conclusion returns the thought that a reader most likely wants explained:
// the newest active conclusion or synthesis, or else the newest thought. It is nil in an empty graph.
func (g *Graph) Conclusion() *Node {
	for _, n := range slices.Backward(g.Nodes) {
		if n.index < g.answeredAt && g.answer.Active() {
			return g.answer
		}
		if n.Active() && (n.Type == events.ConclusionThought || n.Type == events.SynthesisThought) {
			return n
		}
	}
	return g.newest
}

// Why returns the grounds of a thought: every active thought that it points at, directly or indirectly,
// and the active thoughts that support or attack any of those.
func (g *Graph) Why(subject *Node) Grounds {
	s := g.Score()
	reachable := map[*Node]bool{subject: true} // the subject, and all that it points at
	for _, n := range slices.Backward(g.Nodes[:subject.index+1]) {
		for _, to := range n.Out {
			reachable[to.Node] = reachable[to.Node] || reachable[n]
		}
	}
	grounds := Grounds{s.View(subject), []View{}, []View{}, []View{}, []Objection{}, []View{}}
	open := map[*Node][]*Node{} // the unanswered objections to each reachable thought, the oldest first
	// A rival is a claim that was ruled out before the subject was added, and that the subject does not point at.
	// What attacks a rival is evidence for the subject, and no objection.
	rival := map[*Node]bool{}
	for _, n := range g.Nodes {
		if reachable[n] {
			open[n] = openObjections(n)
			by := s.refutation(n)
			rival[n] = by != nil && by.index < subject.index &&
				!slices.ContainsFunc(subject.Out, func(l Link) bool { return l.Node == n })
		}
		supports := slices.ContainsFunc(n.Out, func(l Link) bool {
			return l.Via == events.Supports && reachable[l.Node] || l.Via.Attacks() && rival[l.Node]
		})
		attacked := slices.IndexFunc(n.Out, func(l Link) bool {
			return l.Via.Attacks() && reachable[l.Node] && !rival[l.Node]
		})
		related := reachable[n] || supports || attacked >= 0
		if n == subject || !n.Active() || !related || rival[n] {
			continue
		}
		switch {
		case attacked >= 0:
			target := n.Out[attacked].Node
			_, isOpen := slices.BinarySearchFunc(open[target], n, func(a, b *Node) int { return a.index - b.index })
			grounds.Objections = append(grounds.Objections, Objection{s.View(n), target.ID, !isOpen})
		case n.By == ByAssumption:
			grounds.Assumptions = append(grounds.Assumptions, s.View(n))
		case n.By != ByModel && n.Type != events.QuestionThought:
			grounds.Decisions = append(grounds.Decisions, s.View(n))
		case supports || len(n.Knowledge) > 0 || isEvidence(n):
			grounds.Evidence = append(grounds.Evidence, s.View(n))
		default:
			grounds.Reasoning = append(grounds.Reasoning, s.View(n))
		}
	}
	return grounds
}

// Whose returns a short phrase that says where a thought came from.
func (t View) Whose(v text.Voice) string {
	switch t.By {
	case ByUser:
		return v.Say("the user's", "사용자")
	case ByRelay:
		return v.Say("relayed by a command or a tool", "명령이나 도구로 전달")
	case ByAssumption:
		return v.Say("assumed", "가정")
	}
	return v.Say("a model's: %s", "모델: %s", text.Line(string(t.Author)))
}

// line returns the thought as one line of Markdown, with its origin, its score and its sources.
func (t View) line(v text.Voice) string {
	content := text.Inline(text.Clip(t.Content, 400))
	item := "`" + t.ID + "` " + content + " *(" + text.Inline(t.Whose(v)) + ", " + t.Score.String() + ")*"
	for _, k := range t.Knowledge {
		item += v.Say(" Source: %s.", " 출처: %s.", text.Inline(text.Clip(k.Source, 100)))
	}
	return item
}

func (o Objection) line(v text.Voice) string {
	if o.Answered {
		return o.View.line(v) + v.Say(" Against `%s`; answered.", " `%s`에 대한 반론, 해소됨.", o.Against)
	}
	return o.View.line(v) + v.Say(" Against `%s`; **open**.", " `%s`에 대한 반론, **미해결**.", o.Against)
}

// Report returns the thought, its score and its grounds as Markdown.
func (grounds Grounds) Report(v text.Voice) string {
	r := &text.Report{Voice: v}
	t := grounds.Thought
	r.Heading(1, "Why "+t.ID, t.ID+"의 근거")
	r.Add(t.line(v))
	r.Add(v.Say("%s %s; support %s and attack %s make strength %s; depth −%s and knowledge +%s make **%s**.",
		"%s %s, 지지 %s·공격 %s → 강도 %s, 깊이 −%s·지식 +%s → **%s**",
		t.ConfidenceLabel(v), t.Confidence, t.Support, t.Attack, t.Strength, t.DepthPenalty, t.KnowledgeBoost, t.Score))
	return r.String() + "\n" + grounds.Sections(v)
}

// Sections returns the grounds alone as Markdown.
func (grounds Grounds) Sections(v text.Voice) string {
	r := &text.Report{Voice: v}
	section(r, "Decisions", "결정", grounds.Decisions)
	section(r, "Evidence", "증거", grounds.Evidence)
	section(r, "Assumptions", "가정", grounds.Assumptions)
	section(r, "Objections", "반론", grounds.Objections)
	section(r, "Reasoning", "추론 과정", grounds.Reasoning)
	return r.String()
}

// section adds a heading and a list to a report. It shortens a long list to its newest items,
// and adds nothing for an empty list.
func section[T interface{ line(text.Voice) string }](r *text.Report, english, korean string, all []T) {
	const most = 30
	if len(all) == 0 {
		return
	}
	var items []string
	if len(all) > most {
		items = []string{r.Say("%d older ones; `why --json` has them all",
			"이전 항목 %d개는 `why --json` 으로 볼 수 있습니다", len(all)-most)}
	}
	for _, item := range all[max(0, len(all)-most):] {
		items = append(items, item.line(r.Voice))
	}
	r.Heading(2, english, korean)
	r.List(items)
}
