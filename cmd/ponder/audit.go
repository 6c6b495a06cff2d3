package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/internal/admin"
	"github.com/ponder/ponder/internal/admin/archive"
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
				return a.printChecked(admin.Of(s.Store).Audit(command.Context(), optional(args, 0)))
			})
		},
	}
	command.Flags().BoolVar(&all, "all", false, "every session, and the store itself")
	return command
}

// auditFile audits an exported file, without opening the log.
func (a *app) auditFile(path string) error {
	file, err := a.readArchive(archive.Read, path)
	if errors.Is(err, actors.ErrInvalid) {
		// A damaged file is what an audit looks for, so it is reported as a fault and not as a usage error.
		return a.printChecked(&admin.Checked{Faults: []admin.Finding{{Problem: err.Error()}}}, nil)
	}
	if err != nil {
		return err
	}
	defer file.Close()
	return a.printChecked(admin.AuditFile(file))
}

// printChecked prints the result of an audit or a rebuild, and returns exitFailed if that found a fault.
// If err is not nil, it prints nothing and returns err.
func (a *app) printChecked(c *admin.Checked, err error) error {
	switch {
	case err != nil:
		return err
	case a.json:
		err = a.printJSON(c)
	default:
		for _, fault := range c.Faults {
			a.stdout.Complain("fault", fault.String())
		}
		for _, repair := range c.Repairs() {
			a.stdout.Say(repair)
		}
		for _, unchecked := range c.Unchecked {
			a.stdout.Say("not recomputed: " + unchecked)
		}
		if c.OK && c.Sessions == 0 {
			a.stderr.Complain("warning", "the log is empty; check --data-dir")
		}
		a.stdout.Say(c.Totals())
	}
	if err == nil && !c.OK {
		return exitFailed
	}
	return err
}
