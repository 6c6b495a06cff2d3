package main

import (
	"github.com/spf13/cobra"

	"github.com/ponder/ponder/actors/orchestrator/rules"
	"github.com/ponder/ponder/internal/service"
)

func (a *app) submit() *cobra.Command {
	var fail string
	command := &cobra.Command{
		Use:   "submit SESSION STEP",
		Short: "Give an open step its reply, on standard input",
		Example: `  ponder submit last step_1 < reply.json
  ponder submit last step_1 --fail "I cannot answer this"`,
		Args: cobra.ExactArgs(2),
		RunE: func(command *cobra.Command, args []string) (err error) {
			var reply string
			if fail == "" {
				reply, err = a.readInput("-")
				if err != nil {
					return err
				}
			}
			return a.advanceRun(command.Context(), func(s *service.Service) (service.Checkpoint, error) {
				return s.Submit(command.Context(), args[0], rules.Submit{Step: args[1], Reply: reply, Fail: fail})
			})
		},
	}
	command.Flags().StringVar(&fail, "fail", "", "fail the step for this `reason`, in place of a reply")
	return command
}
