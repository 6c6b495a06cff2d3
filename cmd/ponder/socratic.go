package main

import (
	"github.com/spf13/cobra"

	"github.com/ponder/ponder/actors/socratic"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/service"
)

func (a *app) socratic() *cobra.Command {
	command := &cobra.Command{
		Use:   "socratic QUESTION",
		Short: "Refine an answer by questioning it",
		Long: "A thinker answers, a questioner scores the answer and asks what it lacks, " +
			"and so on until it is good or stops improving.",
		Example: `  ponder socratic "Should we retry failed payments automatically?"
  ponder socratic - --context design.md < question.txt`,
		Args: cobra.MinimumNArgs(1),
	}
	flags, defaults := command.Flags(), socratic.Defaults()
	rounds := flags.Int("max-rounds", defaults.MaxRounds, "the most refinements")
	threshold := flags.Float64("threshold", defaults.Threshold.Float(), "the score at which an answer is good enough")
	onStall := flags.String("on-stall", "", "`unstuck`: call a debate once, if the loop stops short of the threshold")
	return a.startsProtocol(command, events.Socratic, func(request *service.Start, args []string) (err error) {
		request.MaxRounds = rounds
		request.Threshold = threshold
		request.OnStall = *onStall
		request.Input, err = a.readInput(args...)
		return err
	})
}
