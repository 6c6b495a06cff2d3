package eventlog

import (
	"cmp"
	"context"
	"slices"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/ponder/ponder/events/broker"
)

// lost is the one place that decides whether a gap is a loss. It takes gaps in order, and returns the parts of them
// that nothing accounts for, each with its session if that is known. A repair accounts for the gaps that it records.
func (l *Log) lost(gaps []broker.Gap) (losses []broker.Gap) {
	known := l.conn.KnownGaps()
	// Where notes overlap, that of a repair comes first.
	slices.SortFunc(known, func(a, b broker.Gap) int {
		return cmp.Or(cmp.Compare(a.From, b.From), b.Repaired.Compare(a.Repaired))
	})
	for _, gap := range gaps {
		for _, note := range known {
			overlap := broker.Gap{From: max(gap.From, note.From), To: min(gap.To, note.To), Session: note.Session}
			if overlap.From > overlap.To {
				continue
			}
			if gap.From < overlap.From {
				losses = append(losses, broker.Gap{From: gap.From, To: overlap.From - 1})
			}
			if note.Repaired.IsZero() {
				losses = append(losses, overlap)
			}
			gap.From = overlap.To + 1
		}
		if gap.From <= gap.To {
			losses = append(losses, gap)
		}
	}
	return losses
}

// Losses returns the runs of positions whose events the log has lost, in order.
func (l *Log) Losses(ctx context.Context) ([]broker.Gap, error) {
	if err := l.conn.Confirm(ctx); err != nil {
		return nil, err
	}
	state, err := l.state(ctx)
	if err != nil || state.Msgs == state.LastSeq {
		return nil, err
	}
	if state, err = l.state(ctx, jetstream.WithDeletedDetails(true)); err != nil {
		return nil, err
	}
	if state.Msgs == 0 {
		return l.lost([]broker.Gap{{From: 1, To: state.LastSeq}}), nil
	}
	var gaps []broker.Gap
	if state.FirstSeq > 1 {
		gaps = append(gaps, broker.Gap{From: 1, To: state.FirstSeq - 1})
	}
	for _, position := range state.Deleted {
		if last := len(gaps) - 1; last >= 0 && gaps[last].To+1 == position {
			gaps[last].To = position
		} else {
			gaps = append(gaps, broker.Gap{From: position, To: position})
		}
	}
	return l.lost(gaps), nil
}

// Gaps returns the first hundred of the positions in [Log.Losses].
func (l *Log) Gaps(ctx context.Context) (positions []uint64, err error) {
	const maxPositions = 100
	losses, err := l.Losses(ctx)
	for _, loss := range losses {
		for position := loss.From; position <= loss.To && len(positions) < maxPositions; position++ {
			positions = append(positions, position)
		}
	}
	return positions, err
}
