package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/ponder/ponder/actors/orchestrator/rules"
	"github.com/ponder/ponder/actors/worker"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/events/broker"
	"github.com/ponder/ponder/internal/check"
	"github.com/ponder/ponder/internal/contract"
	"github.com/ponder/ponder/internal/demo"
	"github.com/ponder/ponder/internal/provider"
	"github.com/ponder/ponder/internal/service"
	"github.com/ponder/ponder/internal/terminal"
	"github.com/ponder/ponder/projections/text"
)

func (a *app) demo() *cobra.Command {
	var recorded bool
	command := &cobra.Command{
		Use:   "demo",
		Short: "Follow one story from a request to a checked change, with no set-up",
		Long: "Runs the real actors and log in a temporary directory: " +
			"on your model if one is configured, and otherwise on recorded replies.",
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return a.inParts(command.Context(), func(ctx context.Context) error { return a.runDemo(ctx, recorded) })
		},
	}
	command.Flags().BoolVar(&recorded, "recorded", false, "play the recorded replies even if a model is configured")
	return command
}

// inParts calls work, and lets a person at the terminal read its output a part at a time.
// A part ends when the screen is full, or where work calls a.stderr.Pause.
func (a *app) inParts(ctx context.Context, work func(context.Context) error) error {
	if a.json {
		return work(ctx)
	}
	err := terminal.Page(ctx, &a.stdout, &a.stderr, work)
	if errors.Is(err, terminal.ErrInterrupted) {
		return exitInterrupted
	}
	return err
}

// runDemo plays the demo in a temporary folder, which holds its project and its log.
func (a *app) runDemo(ctx context.Context, recorded bool) error {
	recording, err := demo.Load()
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "ponder-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	project, err := demo.NewProject(ctx, filepath.Join(dir, "project"))
	if err != nil {
		return err
	}
	models, err := a.configureDemo(recording, recorded)
	if err != nil {
		return err
	}
	a.workspace = project.Dir
	config := a.config()
	config.Broker = broker.Options{DataDir: filepath.Join(dir, "data")}
	config.Models = func(events.Models) (worker.Models, error) { return models, nil }
	a.hideNextCommand = true
	return a.useService(ctx, config, func(s *service.Service) error {
		return a.playDemo(ctx, s, project, recording.Runs)
	})
}

// configureDemo returns the models for the demo: the user's if any are configured, and otherwise the recording.
// It replaces a.ask if no person will answer the questions, and tells the user what it chose.
func (a *app) configureDemo(recording *demo.Recording, recorded bool) (worker.Models, error) {
	answerWith := func(answer func(*events.QuestionAsked) (rules.Answer, error)) {
		a.ask = func(_ context.Context, round []*events.QuestionAsked, v text.Voice) ([]rules.Answer, error) {
			var answers []rules.Answer
			for _, q := range round {
				a.stderr.Question(q, v)
				given, err := answer(q)
				if err != nil {
					return nil, err
				}
				answers = append(answers, given)
			}
			return answers, nil
		}
	}
	models, err := a.models(events.Models{})
	noModel := errors.Is(err, provider.ErrNoModel) || (err == nil && models.Deep == nil)
	switch {
	case recorded || noModel:
		a.stderr.Narrate("[Demo] No model is called: these are recorded replies and answers, model-written, " +
			"played through the real actors and log.")
		answerWith(recording.Answer)
		return recording.Models(), nil
	case err != nil:
		return models, err
	}
	a.stderr.Say("[Demo] Live, on your model. `ponder demo --recorded` calls none.")
	if a.ask == nil {
		a.stderr.Say("[Demo] Nobody is at a terminal, so each question gets its first option.")
		answerWith(func(q *events.QuestionAsked) (rules.Answer, error) {
			return rules.Answer{Question: q.ID, Option: q.Options[0].ID, Channel: events.ViaCommand}, nil
		})
	}
	return models, nil
}

// playDemo carries out the runs in order, all in one session. After the think run it shows the record.
func (a *app) playDemo(ctx context.Context, s *service.Service, project *demo.Project, runs []service.Start) error {
	var checkpoint service.Checkpoint
	for i, request := range runs {
		if i > 0 {
			a.stderr.Pause()
		}
		a.stderr.Say("")
		heading := fmt.Sprintf("[Demo %d/%d] ponder %s: ", i+1, len(runs), request.Protocol)
		if request.Protocol == events.Verify {
			diff, err := project.Change(ctx)
			if err != nil {
				return err
			}
			a.stderr.Narrate(heading + "this change has been made.")
			a.stderr.Say(diff)
			request.Input = ""
			request.RunChecks = a.runDemoCheck
		} else {
			a.stderr.Narrate(heading + request.Input)
		}
		var err error
		request.Session = checkpoint.Session
		checkpoint, err = s.Start(ctx, request)
		if err != nil {
			return err
		}
		err = a.follow(ctx, s, checkpoint)
		if err == nil && request.Protocol == events.Think && !a.json {
			err = a.showDemoRecord(ctx, s, checkpoint.Session)
		}
		if err != nil && !errors.Is(err, exitDoesNotFit) {
			return err
		}
	}
	return nil
}

// runDemoCheck runs the project's own test, if the contract names it. A live model may propose other commands too.
// Nobody has agreed to those, so they are not run.
func (a *app) runDemoCheck(ctx context.Context, runner check.Runner, commands, _ []string) error {
	if !slices.Contains(commands, demo.Check) {
		return nil
	}
	return a.checkRunner(false, check.DefaultTimeout)(ctx, runner, []string{demo.Check}, nil)
}

func (a *app) showDemoRecord(ctx context.Context, s *service.Service, session string) error {
	state, err := s.At(ctx, session, 0)
	if err != nil {
		return err
	}
	draft, err := contract.New(state, 0, events.Language(a.language))
	if err != nil {
		return err
	}
	a.stderr.Pause()
	a.stderr.Narrate("[Demo] ponder record --format pr: what was agreed. --write keeps it in the repository.")
	return a.stdout.Markdown(draft.PullRequest())
}
