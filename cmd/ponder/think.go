package main

import (
	"github.com/spf13/cobra"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/service"
)

func (a *app) think() *cobra.Command {
	command := &cobra.Command{
		Use:   "think REQUEST",
		Short: "Find what a request lacks, and ask only about that",
		Long: "Scans a request for risks and gaps, asks about them, and says whether to proceed.\n" +
			"Exits with 4 if a Gate was not approved.",
		Example: `  ponder think "Delete the old orders and make the API faster"`,
	}
	flags := command.Flags()
	phases := flags.StringSlice("phase", nil,
		"run only these `phases`: attend, clarify, define, scope, validate, verify")
	full := flags.Bool("full", false, "run all six phases")
	dryRun := flags.Bool("dry-run", false, "scan, say which phases would run, and stop")
	quiet := flags.Bool("quiet", false, "print only the questions and the summary")
	strict := flags.Bool("strict-gates", false, "take an approval only from a person at a prompt")
	oneByOne := flags.Bool("one-by-one", false, "ask one question at a time, and scan again after each answer")
	result := flags.String("result", "", "a `file` with what came of the request, to verify")
	run := flags.Int("run", 0, "the earlier run to verify the result against (default: the latest)")
	questions := flags.Int("max-questions", 0, "the most questions, Gates aside (default 8, or 12 with --full)")
	return a.startsProtocol(command, events.Think, func(request *service.Start, args []string) (err error) {
		request.Phases = *phases
		request.Full = *full
		request.DryRun = *dryRun
		request.Quiet = *quiet
		request.StrictGates = *strict
		request.Run = *run
		request.OneByOne = *oneByOne
		request.MaxQuestions = given(flags, "max-questions", questions)
		if *result != "" && len(args) == 0 && request.Session == "" {
			return actors.Refuse(actors.ErrInvalid,
				"the request is empty: give one, or --session to verify the result against an earlier one")
		}
		if *result != "" {
			document, err := a.readDocument(*result)
			if err != nil {
				return err
			}
			request.Result = &document
		}
		request.Input, err = a.readInput(args...)
		return err
	})
}
