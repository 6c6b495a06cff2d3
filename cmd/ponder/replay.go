package main

import (
	"context"
	"math"
	"time"

	"github.com/spf13/cobra"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/admin/archive"
	"github.com/ponder/ponder/internal/service"
	"github.com/ponder/ponder/projections"
	"github.com/ponder/ponder/projections/text"
)

// longestPause limits the wait between two events in a paced replay. In the recorded session they may be days apart.
const longestPause = 10 * time.Second

func (a *app) replay() *cobra.Command {
	var speed float64
	command := &cobra.Command{
		Use:   "replay SESSION | FILE",
		Short: "Play a session again from its events, with no model",
		Args:  cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			ctx := command.Context()
			if speed < 0 || math.IsNaN(speed) {
				return actors.Refuse(actors.ErrInvalid, "--pace must be 0 or more")
			}
			if namesFile(args[0]) {
				return a.replayFile(ctx, args[0], speed)
			}
			var state *projections.Session
			err := a.useService(ctx, a.config(), func(s *service.Service) (err error) {
				state, err = s.Current(ctx, args[0], 0)
				return err
			})
			if err != nil {
				return err
			}
			return a.play(ctx, state, speed)
		},
	}
	command.Flags().Float64Var(&speed, "pace", 0, "keep the recorded pace; --pace=4 is four times as fast")
	command.Flag("pace").NoOptDefVal = "1"
	return command
}

// replayFile plays the sessions in an exported file. It skips those that are there only as the start of a fork.
func (a *app) replayFile(ctx context.Context, path string, speed float64) error {
	file, err := a.readArchive(archive.Read, path)
	if err != nil {
		return err
	}
	defer file.Close()
	for _, id := range file.Sessions {
		if file.Prefix(id) {
			continue
		}
		all, err := file.Events(id)
		if err != nil {
			return err
		}
		state, err := projections.Fold(id, all)
		if err != nil {
			return actors.Refuse(actors.ErrInvalid, "%v", err)
		}
		for _, v := range state.Verifications() { // A file has no work tree to hold a verdict against.
			if v.Settings.Digest != "" {
				v.Stale = events.StaleUnknown
			}
		}
		if err := a.play(ctx, state, speed); err != nil {
			return err
		}
	}
	return nil
}

// play narrates a session's events, and then prints what `show` would. With a speed of 0 it does not pause.
func (a *app) play(ctx context.Context, whole *projections.Session, speed float64) error {
	all := whole.Events
	state := &projections.Session{ID: whole.ID}
	language := events.Language(a.language)
	for i, e := range all {
		if speed > 0 && i > 0 {
			gap := e.Time.Sub(all[i-1].Time)
			pause := min(time.Duration(float64(gap)/speed), longestPause)
			select {
			case <-time.After(pause):
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		if err := state.Evolve(e); err != nil {
			return actors.Refuse(actors.ErrInvalid, "%v", err)
		}
		for _, line := range state.Narration(i, language) {
			a.stderr.Narrate(line)
		}
		if q, ok := e.Data.(*events.QuestionAsked); ok {
			a.stderr.Question(q, text.Voice(service.LanguageOf(state, language)))
		}
	}
	if state.Forgotten {
		a.stderr.Say("Session " + state.ID + " was forgotten.")
		return nil
	}
	a.hideNextCommand = true
	return a.print(service.Whole(whole, language))
}
