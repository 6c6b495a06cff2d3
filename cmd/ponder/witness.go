package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/change"
	"github.com/ponder/ponder/internal/check"
	"github.com/ponder/ponder/internal/hook"
	"github.com/ponder/ponder/internal/service"
	"github.com/ponder/ponder/internal/store"
	"github.com/ponder/ponder/projections/text"
	"github.com/ponder/ponder/projections/verify"
)

// This file has the only two ways in which Ponder runs a project's commands.

func (a *app) witness() *cobra.Command {
	command := &cobra.Command{
		Use:   "witness -- COMMAND…",
		Short: "Run a check, so that verify can count it",
		Long: "Runs one command at the repository's root. Its output and its exit code pass through.\n" +
			"The run counts for every check with that command, until the work tree changes.",
		Example: "  ponder witness -- go test ./retry",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, words []string) error {
			runner := check.Runner{Receipts: check.Receipts{Spool: store.SpoolIn(a.broker.DataDir)}}
			runner.Tree, _ = change.Open(command.Context(), ".") // Witness says so if there is none.
			run, err := runner.Witness(command.Context(), words)
			if err != nil {
				a.stderr.Complain("warning", "this run counts for no check: "+err.Error())
			} else if run.Ending == events.EndingEdited {
				a.stderr.Complain("warning", "this run counts for no check, since these changed meanwhile: "+run.Output)
			}
			if run.ExitCode != 0 {
				return exitCode(run.ExitCode)
			}
			return nil
		},
	}
	command.Flags().SetInterspersed(false)
	return command
}

// checkRunner returns what runs a contract's checks for verify. With ask, it runs only those that have not run on this
// tree, and only if the person at the terminal agrees.
func (a *app) checkRunner(ask bool, timeout time.Duration) service.CheckRunner {
	v := text.Voice(a.language)
	return func(ctx context.Context, runner check.Runner, commands, unrun []string) error {
		if ask {
			commands = unrun
			if agreed, err := a.askToRun(ctx, commands, v); !agreed {
				return err
			}
		}
		rules := hook.GuardOptions(hookSettingsFile(), runner.Tree.Dir)
		for i, command := range commands {
			a.stderr.Say(v.Say("[Check %d/%d] %s", "[검사 %d/%d] %s", i+1, len(commands), command))
			stop := a.sayStillRunning(v)
			run, err := runner.Exec(ctx, command, timeout, rules)
			stop()
			if err != nil {
				return fmt.Errorf("note the run of a check: %w", err)
			}
			a.stderr.Say("  " + verify.HowItEnded(run, v))
		}
		return nil
	}
}

func (a *app) askToRun(ctx context.Context, commands []string, v text.Voice) (bool, error) {
	if len(commands) == 0 {
		return false, nil
	}
	question := &events.QuestionAsked{
		ID:   "checks",
		Kind: events.AskGate,
		Text: v.Say("Run the contract's checks?", "계약의 검사를 실행할까요?") + "\n$ " + strings.Join(commands, "\n$ "),
		Options: []events.Option{
			{ID: events.OptionApprove, Label: v.Say("Run them", "실행")},
			{ID: events.OptionReconsider, Label: v.Say("Leave their clauses unproven", "실행하지 않고 미입증으로 둠")},
		},
	}
	answers, err := a.ask(ctx, []*events.QuestionAsked{question}, v)
	return err == nil && answers[0].Option == events.OptionApprove, err
}

// sayStillRunning says every half minute that a check is still running, until stop is called.
func (a *app) sayStillRunning(v text.Voice) (stop func()) {
	started := time.Now()
	ticker := time.NewTicker(30 * time.Second)
	done := make(chan struct{})
	go func() {
		for {
			select {
			case <-done:
				return
			case <-ticker.C:
				a.stderr.Say(v.Say("  still running after %s", "  %s째 실행 중", time.Since(started).Round(time.Second)))
			}
		}
	}()
	return func() {
		ticker.Stop()
		done <- struct{}{}
	}
}

// commandForAgents returns the command line with which an agent's shell reaches this program and its data directory.
// That shell may have neither the PATH nor the variables of this process.
func (a *app) commandForAgents() string {
	program, _ := os.Executable()
	words := []string{cmp.Or(program, "ponder")}
	isChosen := a.given("data-dir") || os.Getenv("PONDER_DATA_DIR") != ""
	if dir, err := filepath.Abs(a.broker.DataDir); err == nil && isChosen {
		words = append(words, "--data-dir", dir)
	}
	return check.Line(words)
}
