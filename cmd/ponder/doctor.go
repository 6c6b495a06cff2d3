package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/actors/worker"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/admin"
	"github.com/ponder/ponder/internal/admin/archive"
	"github.com/ponder/ponder/internal/hook"
	"github.com/ponder/ponder/internal/store"
)

func (a *app) doctor() *cobra.Command {
	var repair, callModels bool
	var backup string
	command := &cobra.Command{
		Use:   "doctor",
		Short: "Check the store, the models' settings and each host's entry; repair a damaged store",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) (err error) {
			ctx := command.Context()
			var repaired *admin.Repaired
			if command.Flags().Changed("from") && (!repair || backup == "") {
				return actors.Refuse(actors.ErrInvalid, "--from takes an exported file, and goes with --repair")
			}
			if repair {
				if repaired, err = a.repair(ctx, backup); err != nil {
					return err
				}
			}
			doctor := admin.Doctor{
				Open:       a.openStore,
				Models:     func() (worker.Models, error) { return a.models(events.Models{}) },
				CallModels: callModels,
				HookFaults: hook.CheckSettings(hookSettingsFile(), "."),
				Command:    "ponder" + a.storeFlags,
			}
			d := doctor.Diagnose(ctx)
			d.Repaired = repaired
			if ctx.Err() != nil {
				return ctx.Err()
			}
			return a.printDiagnosis(d)
		},
	}
	flags := command.Flags()
	flags.BoolVar(&repair, "repair", false, "keep all that can be read, set the rest aside, and put the loss on record")
	flags.StringVar(&backup, "from", "", "with --repair, an exported `file` to take lost events from")
	flags.BoolVar(&callModels, "call-models", false, "make one small call to each model, which spends tokens")
	return command
}

// repair repairs the store. backupPath may be empty.
func (a *app) repair(ctx context.Context, backupPath string) (_ *admin.Repaired, err error) {
	var backup *archive.Archive
	if backupPath != "" {
		if backup, err = a.readArchive(archive.ReadWithHoles, backupPath); err != nil {
			return nil, err
		}
		defer backup.Close()
	}
	s, release, err := a.openStore(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	return admin.Of(s).Repair(ctx, backup)
}

// openStore opens the log with no warning of damage, which the doctor reports itself.
func (a *app) openStore(ctx context.Context) (*store.Store, func(), error) {
	s, release, err := openService(ctx, a.config())
	if err != nil {
		return nil, nil, err
	}
	return s.Store, release, nil
}

// printDiagnosis returns exitFailed if a check failed.
func (a *app) printDiagnosis(d admin.Diagnosis) error {
	if a.json {
		if err := a.printJSON(d); err != nil {
			return err
		}
	} else {
		a.printRepaired(d.Repaired)
		for _, c := range d.Checks {
			a.printCheck(c)
		}
	}
	if !d.OK {
		return exitFailed
	}
	return nil
}

func (a *app) printCheck(c admin.Check) {
	if c.OK {
		a.stdout.Say("ok: " + c.Name + ": " + c.Summary)
	} else {
		a.stdout.Complain("fault", c.Name+": "+c.Summary)
	}
	for _, detail := range c.Details {
		a.stdout.Say("  " + detail)
	}
	if c.Advice != "" {
		a.stdout.Say("  " + c.Advice)
	}
}

func (a *app) printRepaired(r *admin.Repaired) {
	if r == nil {
		return
	}
	a.stdout.Say(fmt.Sprintf("repair: Events found lost: %d. Taken from the backup: %d.", r.Lost, r.Restored))
	for _, short := range r.Shortened {
		a.stdout.Say(fmt.Sprintf("  session %s ends where an event was lost. Later events, kept in %s: %d",
			short.Session, r.Folder, short.Events))
	}
	for _, session := range r.Conflicts {
		a.stdout.Say("  session " + session + " differs from the backup's, and was left as it is")
	}
}
