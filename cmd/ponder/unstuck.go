package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/service"
)

func (a *app) unstuck() *cobra.Command {
	command := &cobra.Command{
		Use:   "unstuck [solo [PERSONA]] --problem TEXT",
		Short: "Break a stuck loop with five personas",
		Long: "The hacker, researcher, simplifier, architect and contrarian each propose another kind of move. " +
			"You choose.",
		Example: `  ponder unstuck --problem "TestSync fails one run in ten" ` +
			`--attempt "added a sleep" --attempt "added a retry"
  go test ./... | ponder unstuck solo researcher --problem -`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 2 || (len(args) > 0 && !strings.EqualFold(args[0], "solo")) {
				return errors.New("give the problem with --problem; the only arguments are `solo` and a persona")
			}
			return nil
		},
	}
	flags := command.Flags()
	problem := flags.String("problem", "", "what you are stuck on")
	approach := flags.String("approach", "", "how you are going at it")
	attempts := flags.StringArray("attempt", nil, "something that you tried, and how it failed; may be repeated")
	ifStuck := flags.Bool("if-stuck", false, "first judge whether the attempts are one failure, and stop if not")
	return a.startsProtocol(command, events.Unstuck, func(request *service.Start, args []string) (err error) {
		request.Solo = len(args) > 0
		request.Persona = optional(args, 1)
		request.IfStuck = *ifStuck
		// Any one of these texts may be "-", for standard input.
		texts := append([]string{*problem, *approach}, *attempts...)
		for i := range texts {
			texts[i], err = a.readInput(texts[i])
			if err != nil {
				return err
			}
		}
		request.Input = texts[0]
		request.Approach = texts[1]
		request.Attempts = texts[2:]
		return nil
	})
}
