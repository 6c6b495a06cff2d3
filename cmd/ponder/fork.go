package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/service"
)

func (a *app) fork() *cobra.Command {
	var fork service.Fork
	command := &cobra.Command{
		Use:   "fork SESSION --at N | --question Q [--option O]",
		Short: "Make a new session from the first events of another, or with another answer",
		Long: "Everything before the fork is reused, and the parent is untouched. " +
			"`ponder show` lists the questions.",
		Example: `  ponder fork last --question question_2 --option b
  ponder fork last --at 7 && ponder resume last --model ollama/qwen3`,
		Args: cobra.ExactArgs(1),
		RunE: a.withService(func(ctx context.Context, s *service.Service, args []string) error {
			checkpoint, err := s.Fork(ctx, args[0], fork, events.ViaCommand)
			if err != nil {
				return err
			}
			if fork.Question != "" {
				return a.follow(ctx, s, checkpoint)
			}
			return a.printHeadline(ctx, s, checkpoint.Session)
		}),
	}
	flags := command.Flags()
	flags.IntVar(&fork.At, "at", 0, "keep the first `N` events")
	flags.StringVar(&fork.Question, "question", "", "keep the events up to this `question`")
	flags.StringVar(&fork.Option, "option", "", "answer it with this `option`, and go on")
	flags.StringVar(&fork.Text, "text", "", "answer it with these words, and go on")
	a.workspaceFlag(flags, "the run's own")
	return command
}
