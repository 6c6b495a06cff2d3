package graph

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections/text"
)

// maxIndent is the deepest level of indentation in a tree. It keeps the lines of a deep graph short.
// From that level on, each line names its parent instead.
const maxIndent = 12

// Tree returns a line for each thought, under its parent. An only child is not indented, so a chain stays a column.
func (g *Graph) Tree() []string {
	s := g.Score()
	children := map[*Node][]*Node{}
	for _, n := range g.Nodes {
		children[n.Up] = append(children[n.Up], n)
	}
	type place struct {
		node        *Node
		first, rest string // the prefix of its own line, and the prefix of the lines below it
	}
	var stack []place
	push := func(nodes []*Node, indent string, flat bool) {
		for i, n := range slices.Backward(nodes) {
			switch {
			case flat:
				stack = append(stack, place{n, indent, indent})
			case i == len(nodes)-1:
				stack = append(stack, place{n, indent + "└─ ", indent + "   "})
			default:
				stack = append(stack, place{n, indent + "├─ ", indent + "│  "})
			}
		}
	}
	lines := make([]string, 0, len(g.Nodes))
	push(children[nil], "", true)
	for len(stack) > 0 {
		at := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		deep := len([]rune(at.rest)) >= 3*maxIndent
		lines = append(lines, at.first+s.line(at.node, deep))
		push(children[at.node], at.rest, deep || len(children[at.node]) == 1)
	}
	return lines
}

// line returns a thought's line in the tree. It names the thought's first six edges, but leaves out
// a plain edge to the parent, which the layout already shows, unless nameParent is set.
func (s Scores) line(n *Node, nameParent bool) string {
	line := fmt.Sprintf("%s [%s %s] %s", n.ID, text.Line(string(n.Type)), s.Of(n).Score, text.Clip(n.Content, 90))
	var notes []string
	for _, to := range n.Out[:min(len(n.Out), 6)] {
		if to.Node != n.Up || to.Via != events.DerivesFrom || nameParent {
			notes = append(notes, string(to.Via)+" "+to.ID)
		}
	}
	if n.Up == nil && n.index > 0 {
		notes = append(notes, "a new root")
	}
	if !n.Active() {
		notes = append(notes, "pruned: "+text.Clip(n.Pruned, 40))
	}
	if len(notes) > 0 {
		line += " (" + text.Join(notes) + ")"
	}
	return line
}

// label returns the two lines of a thought's box in a diagram. The caller must escape them.
func (s Scores) label(n *Node) (heading, content string) {
	return fmt.Sprintf("%s · %s · %s", n.ID, text.Line(string(n.Type)), s.Of(n).Score), text.Clip(n.Content, 60)
}

// Mermaid returns the graph as a Mermaid flowchart. Attacks are dotted and end in a cross; supports are thick.
func (g *Graph) Mermaid() string {
	// Mermaid has several layers of syntax inside a label, so nearly all ASCII punctuation becomes character codes.
	escape := func(s string) string {
		var b strings.Builder
		for _, r := range s {
			if r > unicode.MaxASCII || unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" ,.?", r) {
				b.WriteRune(r)
			} else {
				fmt.Fprintf(&b, "#%d;", r)
			}
		}
		return b.String()
	}
	s := g.Score()
	var b strings.Builder
	b.WriteString("flowchart BT\n  classDef pruned opacity:0.4\n")
	for _, n := range g.Nodes {
		heading, content := s.label(n)
		fmt.Fprintf(&b, "  %s[\"%s<br>%s\"]\n", n.ID, escape(heading), escape(content))
		if !n.Active() {
			fmt.Fprintf(&b, "  class %s pruned\n", n.ID)
		}
		for _, to := range n.Out {
			arrow := "-->"
			if to.Via.Attacks() {
				arrow = "-.-x"
			} else if to.Via == events.Supports {
				arrow = "==>"
			}
			label := escape(strings.ReplaceAll(text.Line(string(to.Via)), "_", " "))
			fmt.Fprintf(&b, "  %s %s|\"%s\"| %s\n", n.ID, arrow, label, to.ID)
		}
	}
	return b.String()
}

// DOT returns the graph for Graphviz. Attacks are dashed and end in a bar; supports are bold.
func (g *Graph) DOT() string {
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;").Replace
	s := g.Score()
	var b strings.Builder
	b.WriteString("digraph thoughts {\n  rankdir=BT;\n  node [shape=box, style=rounded];\n")
	for _, n := range g.Nodes {
		heading, content := s.label(n)
		faded := ""
		if !n.Active() {
			faded = ", color=gray, fontcolor=gray"
		}
		fmt.Fprintf(&b, "  %s [label=\"%s\\n%s\"%s];\n", n.ID, escape(heading), escape(content), faded)
		for _, to := range n.Out {
			style := ""
			if to.Via.Attacks() {
				style = ", style=dashed, arrowhead=tee"
			} else if to.Via == events.Supports {
				style = ", style=bold"
			}
			fmt.Fprintf(&b, "  %s -> %s [label=\"%s\"%s];\n", n.ID, to.ID, escape(text.Line(string(to.Via))), style)
		}
	}
	return b.String() + "}\n"
}

// Report returns the Markdown report of a session that has thoughts but no run.
func (g *Graph) Report(v text.Voice) string {
	const most = 30
	r := &text.Report{Voice: v}
	r.Heading(1, "Thought graph", "사고 그래프")
	r.Add(text.Paragraphs(g.Problem))
	s := g.Score()
	r.Add(v.Say("Thoughts: %d, of which %d active · overall confidence: %s", "사고 %d개 중 %d개 활성 · 전체 신뢰도: %s",
		len(g.Nodes), len(g.Where((*Node).Active)), s.mean(g.Nodes)))
	r.Heading(2, "Best path", "최적 경로")
	path := s.BestPath()
	var items []string
	if len(path) > most {
		items = []string{v.Say("%d earlier thoughts", "앞선 사고 %d개", len(path)-most)}
	}
	for _, n := range path[max(0, len(path)-most):] {
		content := text.Inline(text.Clip(n.Content, 400))
		kind := text.Inline(string(n.Type))
		items = append(items, "`"+n.ID+"` "+content+" *("+kind+", "+s.Of(n).Score.String()+")*")
	}
	r.List(items)
	return r.String()
}
