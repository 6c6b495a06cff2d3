package main

import (
	"github.com/spf13/cobra"

	"github.com/ponder/ponder/actors/orchestrator/rules"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/service"
)

func (a *app) answer() *cobra.Command {
	answer := rules.Answer{Channel: events.ViaCommand}
	command := &cobra.Command{
		Use:   "answer SESSION QUESTION [OPTION]",
		Short: "Answer an open question, and go on with the run",
		Example: `  ponder answer last question_1 approve
  ponder answer last question_2 --text "Only orders from before 2020"`,
		Args: cobra.RangeArgs(2, 3),
		RunE: func(command *cobra.Command, args []string) (err error) {
			answer.Question = args[1]
			if len(args) == 3 {
				answer.Option = args[2]
			}
			answer.Text, err = a.readInput(answer.Text)
			if err != nil {
				return err
			}
			return a.advanceRun(command.Context(), func(s *service.Service) (service.Checkpoint, error) {
				return s.Answer(command.Context(), args[0], answer)
			})
		},
	}
	command.Flags().StringVar(&answer.Text, "text", "", "your own words, beside an option or in place of one")
	a.workspaceFlag(command.Flags(), "the run's own")
	return command
}
