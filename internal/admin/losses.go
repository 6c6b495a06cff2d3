package admin

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ponder/ponder/events/broker"
	"github.com/ponder/ponder/events/eventlog"
)

// losses are the runs of positions whose events are lost.
type losses []broker.Gap

func (all losses) count() (events int) {
	for _, loss := range all {
		events += int(loss.To-loss.From) + 1
	}
	return events
}

func (all losses) include(position uint64) bool {
	return slices.ContainsFunc(all, func(loss broker.Gap) bool { return loss.From <= position && position <= loss.To })
}

// explain reports whether an error from reading the whole log only tells of one of these losses.
func (all losses) explain(err error) bool {
	damage, is := errors.AsType[*eventlog.DamageError](err)
	return is && all.include(damage.Position)
}

// err returns an error that counts the lost events and names the first few, or nil if there are none.
func (all losses) err() error {
	const maxNamed = 5
	if len(all) == 0 {
		return nil
	}
	var places []string
	for _, loss := range all[:min(len(all), maxNamed)] {
		place := positions(loss)
		if loss.Session != "" {
			place += " in session " + loss.Session
		}
		places = append(places, place)
	}
	if len(all) > maxNamed {
		places = append(places, "and others")
	}
	return fmt.Errorf("the log is damaged: it has lost %s (%s); run `ponder doctor`",
		countEvents(all.count()), strings.Join(places, ", "))
}

func positions(gap broker.Gap) string {
	if gap.From == gap.To {
		return fmt.Sprintf("position %d", gap.From)
	}
	return fmt.Sprintf("positions %d to %d", gap.From, gap.To)
}

func countEvents(n int) string {
	if n == 1 {
		return "1 event"
	}
	return fmt.Sprintf("%d events", n)
}

// Intact returns an error if the log is known to have lost any event. It reads no event, so it is quick.
func (a Admin) Intact(ctx context.Context) error {
	lost, err := a.Log.Losses(ctx)
	return errors.Join(err, losses(lost).err(), a.Conn.Loss())
}

// allLosses has the log checked and mended, and returns all that is lost even so. It must come before a read of the
// whole log.
func (a Admin) allLosses(ctx context.Context) (losses, error) {
	if _, err := a.Conn.Mend(ctx); err != nil {
		return nil, err
	}
	return a.Log.Losses(ctx)
}

// lossesOf returns the losses that may have cost a session an event: its own, and those of no known session
// that come after the last event that could be read. A session that lost its end has no hole to show for it.
func (a Admin) lossesOf(ctx context.Context, session string, lastPosition uint64) (losses, error) {
	lost, err := a.Log.Losses(ctx)
	return slices.DeleteFunc(lost, func(loss broker.Gap) bool {
		mayBeItsEnd := loss.Session == "" && loss.To >= lastPosition
		return loss.Session != session && !mayBeItsEnd
	}), err
}
