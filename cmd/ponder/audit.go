package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/internal/service"
)

func (a *app) audit() *cobra.Command {
	var all bool
	command := &cobra.Command{
		Use:   "audit SESSION | FILE | --all",
		Short: "Recompute every decision from the recorded replies, and find holes",
		Args:  oneOrAll(&all),
		RunE: func(command *cobra.Command, args []string) error {
			if !all && namesFile(args[0]) {
				return a.auditFile(args[0])
			}
			return a.useService(command.Context(), a.config(), func(s *service.Service) error {
				return a.printChecked(s.Audit(command.Context(), optional(args, 0)))
			})
		},
	}
	command.Flags().BoolVar(&all, "all", false, "every session, and the store itself")
	return command
}

// auditFile audits an exported file, without opening the log.
func (a *app) auditFile(path string) error {
	file, err := a.readArchive(path)
	if errors.Is(err, actors.ErrInvalid) {
		// A damaged file is what an audit looks for, so it is reported as a fault and not as a usage error.
		return a.printChecked(&service.Checked{Faults: []service.Finding{{Problem: err.Error()}}}, nil)
	}
	if err != nil {
		return err
	}
	defer file.Close()
	return a.printChecked(service.AuditFile(file))
}

// printChecked prints the result of an audit or a rebuild, and returns exitFailed if that found a fault.
// If err is not nil, it prints nothing and returns err.
func (a *app) printChecked(c *service.Checked, err error) error {
	switch {
	case err != nil:
		return err
	case a.json:
		err = a.printJSON(c)
	default:
		for _, fault := range c.Faults {
			a.stdout.Complain("fault", describeFault(fault))
		}
		for _, repair := range describeRepairs(c) {
			a.stdout.Say(repair)
		}
		for _, unchecked := range c.Unchecked {
			a.stdout.Say("not recomputed: " + unchecked)
		}
		if c.OK && c.Sessions == 0 {
			a.stderr.Complain("warning", "the log is empty; check --data-dir")
		}
		a.stdout.Say(totals(c))
	}
	if err == nil && !c.OK {
		return exitFailed
	}
	return err
}

func describeFault(fault service.Finding) string {
	place := ""
	if fault.Line > 0 {
		place = fmt.Sprintf("line %d: ", fault.Line)
	}
	if fault.Session != "" {
		place += "session " + fault.Session + ": "
	}
	return place + fault.Problem
}

// describeRepairs returns a line for each day on which a repair put gaps on record.
func describeRepairs(c *service.Checked) (lines []string) {
	var positions uint64
	for i, gap := range c.OnRecord {
		positions += gap.To - gap.From + 1
		day := gap.Repaired.Format(time.DateOnly)
		if i+1 == len(c.OnRecord) || c.OnRecord[i+1].Repaired.Format(time.DateOnly) != day {
			lines = append(lines, fmt.Sprintf("on record: repaired on %s. Positions left empty: %d.", day, positions))
			positions = 0
		}
	}
	return lines
}

func totals(c *service.Checked) string {
	line := fmt.Sprintf("Sessions: %d. Events: %d. Faults: %d.", c.Sessions, c.Events, len(c.Faults))
	if c.Lost > 0 {
		line += fmt.Sprintf(" Events lost: %d.", c.Lost)
	}
	return line
}
