// Package picture draws a thought graph as SVG, in layers: a thought stands below everything that it points at.
package picture

import (
	"cmp"
	"slices"

	"github.com/ponder/ponder/projections/graph"
)

const (
	boxWidth, boxHeight = 208.0, 78.0
	gapX, gapY          = 18.0, 42.0
	margin              = 24.0
	rowLength           = 5 // a fuller layer spills into the next, so the picture grows down and not across
)

// A box is where a thought is drawn: the centre of its top edge.
type box struct {
	*graph.Node
	row      int
	x, y     float64
	replaced bool // The thought is a choice that the user has changed since.
}

// arrange places thoughts, given oldest first. Edges to any others are ignored.
func arrange(nodes []*graph.Node) (boxes map[*graph.Node]*box, rows [][]*box, width, height float64) {
	boxes = map[*graph.Node]*box{}
	for _, n := range nodes {
		b := &box{Node: n}
		if n.Up == nil { // a new run starts below the last
			b.row = len(rows)
		}
		for _, to := range n.Out {
			if target := boxes[to.Node]; target != nil {
				b.row = max(b.row, target.row+1)
			}
		}
		for b.row < len(rows) && len(rows[b.row]) == rowLength {
			b.row++
		}
		if b.row == len(rows) {
			rows = append(rows, nil)
		}
		boxes[n] = b
		rows[b.row] = append(rows[b.row], b)
	}
	widest := 1
	for _, row := range rows {
		widest = max(widest, len(row))
	}
	span := float64(widest-1) * (boxWidth + gapX)
	for i, row := range rows {
		for _, b := range row {
			b.x = preferredX(b, boxes, span/2)
			b.y = margin + float64(i)*(boxHeight+gapY)
		}
		spread(row, span)
	}
	for _, b := range boxes {
		b.x += margin + boxWidth/2
	}
	return boxes, rows, span + boxWidth + 2*margin, float64(len(rows))*(boxHeight+gapY) - gapY + 2*margin
}

// preferredX returns where a thought would be if it were alone in its row: under the
// weighted mean of its targets, where nearer rows weigh more. With no targets it returns otherwise.
func preferredX(b *box, boxes map[*graph.Node]*box, otherwise float64) float64 {
	sum, weights := 0.0, 0.0
	for _, to := range b.Out {
		if target := boxes[to.Node]; target != nil {
			weight := 1 / float64((b.row-target.row)*(b.row-target.row))
			sum += weight * target.x
			weights += weight
		}
	}
	if weights == 0 {
		return otherwise
	}
	return sum / weights
}

// spread moves a row's boxes as little as possible so that none overlap.
// Neighbours that would overlap are merged into a block, which then moves as one.
func spread(row []*box, span float64) {
	const step = boxWidth + gapX
	slices.SortStableFunc(row, func(a, b *box) int { return cmp.Compare(a.x, b.x) })
	type block struct {
		sum   float64 // of where each member would have the row start
		count int
	}
	mean := func(k block) float64 { return k.sum / float64(k.count) }
	var blocks []block
	for i, b := range row {
		blocks = append(blocks, block{b.x - float64(i)*step, 1})
		for n := len(blocks); n > 1 && mean(blocks[n-2]) > mean(blocks[n-1]); n-- {
			left, right := blocks[n-2], blocks[n-1]
			blocks = append(blocks[:n-2], block{left.sum + right.sum, left.count + right.count})
		}
	}
	i := 0
	for _, k := range blocks {
		start := min(max(mean(k), 0), span-float64(len(row)-1)*step)
		for range k.count {
			row[i].x = start + float64(i)*step
			i++
		}
	}
}
