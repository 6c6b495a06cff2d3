package picture

import (
	"math"
	"slices"
)

// A point is a place in the picture.
type point struct{ x, y float64 }

// route returns the points that an edge passes, from a thought up to its target. They come in pairs: the edge curves
// between the two points of a pair, which are in the gap between two rows. From one pair to the next it goes straight
// up, through a row and between its cards. lane is a sideways offset that keeps the edges of one thought apart.
func route(from, to *box, rows [][]*box, lane float64) []point {
	points := []point{{from.x + max(min(lane*18, 80), -80), from.y}}
	for row := from.row - 1; row > to.row; row-- {
		last := points[len(points)-1]
		x := passage(rows[row], last.x+(to.x-last.x)/float64(row-to.row+1)) + max(min(lane*3, 5), -5)
		top := rows[row][0].y
		points = append(points, point{x, top + boxHeight}, point{x, top})
	}
	last := points[len(points)-1]
	return append(points, point{to.x + max(min((last.x-to.x)/5, 80), -80), to.y + boxHeight + 2})
}

// passage returns the place nearest to x at which a row has no card.
func passage(row []*box, x float64) float64 {
	const reach = (boxWidth + gapX) / 2
	i := slices.IndexFunc(row, func(b *box) bool { return math.Abs(b.x-x) < reach })
	if i < 0 {
		return x
	}
	return row[i].x + math.Copysign(reach, x-row[i].x)
}
