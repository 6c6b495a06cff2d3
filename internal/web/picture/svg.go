package picture

import (
	"cmp"
	_ "embed"
	"fmt"
	"html"
	"regexp"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections/graph"
	"github.com/ponder/ponder/projections/text"
)

// Style is the picture's style sheet. A page links it; a file has it inside.
//
//go:embed picture.css
var Style string

// Options say what to draw. The zero Options draw a whole graph as a file.
type Options struct {
	Part     []*graph.Node
	Link     func(thought string) string // set in a page, where each thought is a link
	Selected string
	Voice    text.Voice // the language of the cards' headings
}

// SVG draws a graph. Every piece of a thought's text is escaped.
func SVG(g *graph.Graph, o Options) string {
	if o.Part == nil {
		o.Part = g.Nodes
	}
	boxes, rows, width, height := arrange(o.Part)
	scores := g.Score()
	best := map[*graph.Node]bool{}
	for _, n := range scores.BestPath() {
		best[n] = true
	}
	var b strings.Builder
	fmt.Fprintf(&b, `<svg xmlns="http://www.w3.org/2000/svg" class="thoughts" viewBox="0 0 %.0f %.0f" `+
		`width="%.0[1]f" height="%.0[2]f" role="group" aria-label="Thought graph">`, width, max(height, 1))
	if o.Link == nil {
		b.WriteString("<style>" + Style + `</style><rect class="paper" width="100%" height="100%"/>`)
	}
	b.WriteString("<defs>")
	b.WriteString(marker("plain", "M1 1L9 5L1 9"))
	b.WriteString(marker("supports", "M0 0L10 5L0 10z"))
	b.WriteString(marker("attacks", "M8 0V10"))
	b.WriteString("</defs>\n")
	for _, n := range o.Part {
		for i, to := range n.Out {
			if target := boxes[to.Node]; target != nil {
				points := route(boxes[n], target, rows, float64(i)-float64(len(n.Out)-1)/2)
				drawEdge(&b, boxes[n], target, points, to.Via, best[n] && n.Up == to.Node)
			}
		}
	}
	replaced := replacedChoices(g)
	for _, n := range o.Part {
		boxes[n].replaced = replaced[n]
		drawThought(&b, boxes[n], scores.Of(n).Score, best[n], o)
	}
	return b.String() + "</svg>\n"
}

func marker(kind, shape string) string {
	return `<marker id="end-` + kind + `" class="` + kind + `" viewBox="0 0 10 10" refX="9" refY="5" ` +
		`markerWidth="11" markerHeight="11" markerUnits="userSpaceOnUse" orient="auto">` +
		`<path d="` + shape + `"/></marker>`
}

// drawEdge draws one edge. Its kind shows in the line and the arrowhead, not only in the colour.
func drawEdge(b *strings.Builder, from, to *box, points []point, via events.EdgeType, best bool) {
	kind := "plain"
	if via.Attacks() {
		kind = "attacks"
	} else if via == events.Supports {
		kind = "supports"
	}
	var path strings.Builder
	move := "M"
	for pair := range slices.Chunk(points, 2) {
		start, end := pair[0], pair[1]
		middle := (start.y + end.y) / 2
		fmt.Fprintf(&path, "%s%.0f %.0fC%.0f %.0f %.0f %.0f %.0f %.0f",
			move, start.x, start.y, start.x, middle, end.x, middle, end.x, end.y)
		move = "L"
	}
	class := classes("edge "+kind, map[string]bool{
		"best": best, "pruned": !from.Active() || !to.Active(), "far": from.row-to.row > 2,
	})
	fmt.Fprintf(b, `<path class="%s" marker-end="url(#end-%s)" d="%s">`, class, kind, &path)
	fmt.Fprintf(b, "<title>%s %s %s</title></path>\n", from.ID, escape(string(via)), to.ID)
}

func drawThought(b *strings.Builder, at *box, score events.Score, best bool, o Options) {
	element := "g"
	link := ""
	if o.Link != nil {
		element = "a"
		link = ` href="` + html.EscapeString(o.Link(at.ID)) + `"`
	}
	heading := kind(at.Node, at.replaced, o.Voice)
	who := string(at.Author)
	if at.By == graph.ByRelay || at.By == graph.ByAssumption {
		who += ", " + string(at.By)
	}
	if best {
		heading += " ★"
	}
	if !at.Active() {
		who += ", pruned"
	}
	class := classes("thought type-"+escape(string(at.Type)), map[string]bool{
		"best": best, "pruned": !at.Active(), "selected": at.ID == o.Selected,
	})
	fmt.Fprintf(b, `<%s id="%s" class="%s"%s><g transform="translate(%.0f %.0f)"><title>%s</title>`,
		element, at.ID, class, link, at.x-boxWidth/2, at.y, escape(text.Clip(at.Content, 300)))
	fmt.Fprintf(b, `<rect class="card" width="%.0f" height="%.0f" rx="7"/>`, boxWidth, boxHeight)
	fmt.Fprintf(b, `<g class="ink"><rect class="bar" x="10" y="72" width="%.0f" height="2.5"/>`,
		score.Float()*(boxWidth-20))
	fmt.Fprintf(b, `<text class="kind" x="10" y="17">%s</text><text class="score" x="%.0f" y="17">%.4s</text>`,
		escape(heading), boxWidth-10, score)
	for i, line := range twoLines(caption(at.Node)) {
		fmt.Fprintf(b, `<text x="10" y="%d">%s</text>`, 34+15*i, escape(line))
	}
	fmt.Fprintf(b, `<text class="who" x="10" y="66">#%d · %s</text></g></g></%s>`+"\n",
		events.ThoughtNumber(at.ID), escape(who), element)
}

// Kind returns the heading of a thought's card.
func Kind(g *graph.Graph, n *graph.Node, v text.Voice) string {
	return kind(n, replacedChoices(g)[n], v)
}

func kind(n *graph.Node, replaced bool, v text.Voice) string {
	switch {
	case replaced:
		return v.Say("replaced choice", "바뀐 선택")
	case isDecision(n):
		return v.Say("decision", "결정")
	case v == text.Voice(events.Korean):
		return cmp.Or(koreanTypes[n.Type], string(n.Type))
	}
	return string(n.Type)
}

var koreanTypes = map[events.ThoughtType]string{
	events.HypothesisThought:  "가설",
	events.AnalysisThought:    "분석",
	events.EvidenceThought:    "근거",
	events.ConclusionThought:  "결론",
	events.QuestionThought:    "질문",
	events.AssumptionThought:  "가정",
	events.InsightThought:     "통찰",
	events.CritiqueThought:    "비판",
	events.SynthesisThought:   "종합",
	events.ObservationThought: "관찰",
}

func isDecision(n *graph.Node) bool {
	return n.Author == events.User && n.Type != events.QuestionThought
}

// replacedChoices returns the moves that the user chose from a debate, and then changed for another.
func replacedChoices(g *graph.Graph) map[*graph.Node]bool {
	replaced := map[*graph.Node]bool{}
	latest := map[string]*graph.Node{} // by branch, of which each run has its own
	for _, n := range g.Nodes {
		if isDecision(n) && n.Type == events.ConclusionThought {
			replaced[latest[n.Branch]] = true
			latest[n.Branch] = n
		}
	}
	return replaced
}

// signalPrefix matches the code and the evidence with which a signal's thought begins.
var signalPrefix = regexp.MustCompile(`(?s)^S\d[a-z] (“.*?”): `)

// caption returns the words for a thought's card. A signal shows its question. A decision also shows the words that
// it was about, since "Approve" alone says nothing.
func caption(n *graph.Node) string {
	if isDecision(n) && len(n.Out) > 0 {
		if signal := signalPrefix.FindStringSubmatch(n.Out[0].Node.Content); signal != nil {
			return n.Content + " · " + signal[1]
		}
	}
	return signalPrefix.ReplaceAllString(n.Content, "")
}

// twoLines wraps text into two lines. It measures width in terminal cells, where a Korean letter
// takes two. That is close enough to the widths in the picture's font.
func twoLines(content string) []string {
	const cells = 29
	content = text.Clip(content, 3*cells)
	first, _, _ := strings.Cut(ansi.Wrap(content, cells, ""), "\n")
	return []string{first, ansi.Truncate(strings.TrimSpace(strings.TrimPrefix(content, first)), cells, "…")}
}

// escape makes text safe inside XML. It also drops the two characters that XML forbids and text.Line keeps.
func escape(s string) string {
	return html.EscapeString(strings.NewReplacer("\ufffe", "", "\uffff", "").Replace(text.Line(s)))
}

// classes returns a class attribute: always, followed by the classes that are true in sometimes.
func classes(always string, sometimes map[string]bool) string {
	for _, class := range []string{"best", "pruned", "selected", "far"} {
		if sometimes[class] {
			always += " " + class
		}
	}
	return always
}
