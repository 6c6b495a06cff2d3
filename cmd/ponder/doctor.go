package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/actors/worker"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/archive"
	"github.com/ponder/ponder/internal/provider"
	"github.com/ponder/ponder/internal/service"
	"github.com/ponder/ponder/internal/setup"
)

// A diagnosis is all that `ponder doctor` found.
type diagnosis struct {
	OK       bool              `json:"ok"`
	Repaired *service.Repaired `json:"repaired,omitempty"`
	Checks   []check           `json:"checks"`
}

// A check is the state of one thing: the store, the models or a host.
type check struct {
	Name    string   `json:"name"`
	OK      bool     `json:"ok"`
	Summary string   `json:"summary"`
	Details []string `json:"details,omitempty"`
	Advice  string   `json:"advice,omitempty"`
}

func (a *app) doctor() *cobra.Command {
	var repair, callModels bool
	var backup string
	command := &cobra.Command{
		Use:   "doctor",
		Short: "Check the store, the models' settings and each host's entry; repair a damaged store",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) (err error) {
			ctx := command.Context()
			var d diagnosis
			if command.Flags().Changed("from") && (!repair || backup == "") {
				return actors.Refuse(actors.ErrInvalid, "--from takes an exported file, and goes with --repair")
			}
			if repair {
				if d.Repaired, err = a.repair(ctx, backup); err != nil {
					return err
				}
			}
			d.Checks = append([]check{a.checkStore(ctx), a.checkModels(ctx, callModels)}, checkHosts()...)
			d.OK = !slices.ContainsFunc(d.Checks, func(c check) bool { return !c.OK })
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
func (a *app) repair(ctx context.Context, backupPath string) (_ *service.Repaired, err error) {
	var backup *archive.Archive
	if backupPath != "" {
		if backup, err = a.readArchiveWith(archive.ReadWithHoles, backupPath); err != nil {
			return nil, err
		}
		defer backup.Close()
	}
	s, err := service.Open(ctx, a.config())
	if err != nil {
		return nil, err
	}
	defer s.Close()
	defer releaseOnSuspend(s)()
	return s.Repair(ctx, backup)
}

func (a *app) checkStore(ctx context.Context) check {
	s, err := service.Open(ctx, a.config())
	if err != nil {
		return check{Name: "store", Summary: err.Error()}
	}
	defer s.Close()
	defer releaseOnSuspend(s)()
	audited, err := s.Audit(ctx, "")
	if err != nil {
		return check{Name: "store", Summary: err.Error()}
	}
	c := check{Name: "store", OK: audited.OK, Summary: totals(audited)}
	for _, fault := range audited.Faults {
		c.Details = append(c.Details, describeFault(fault))
	}
	c.Details = append(c.Details, describeRepairs(audited)...)
	switch {
	case audited.OK:
	case audited.Damaged && a.broker.URL == "":
		c.Advice = "Run `ponder" + a.storeFlags + " doctor --repair`. If you have an export, add `--from FILE`."
	case audited.Damaged:
		c.Advice = "Import your backup into a new log, and then what `ponder export --all` can read of this one."
	default:
		c.Advice = "No event is lost, so a repair will not help. These sessions break the rules; do not rely on them."
	}
	return c
}

func (a *app) checkModels(ctx context.Context, call bool) check {
	c := check{Name: "models", OK: true}
	models, err := a.models(events.Models{})
	switch {
	case errors.Is(err, provider.ErrNoModel) || err == nil && models.Deep == nil:
		c.Summary = "None is configured, so a host or you must play the roles. `ponder demo` needs none."
		return c
	case err != nil:
		return check{Name: c.Name, Summary: err.Error()}
	}
	c.Summary = fmt.Sprintf("Deep: %s. Standard: %s.", models.Deep.Name(), models.Standard.Name())
	if !call {
		c.Summary += " Neither was called; --call-models tries them."
		return c
	}
	distinct := slices.CompactFunc([]worker.Model{models.Deep, models.Standard}, func(a, b worker.Model) bool {
		return a.Name() == b.Name()
	})
	for _, model := range distinct {
		if err := tryModel(ctx, model); err != nil {
			c.OK = false
			c.Details = append(c.Details, err.Error())
		} else {
			c.Details = append(c.Details, model.Name()+" answered")
		}
	}
	return c
}

// tryModel makes the smallest call that has the form of a real one.
func tryModel(ctx context.Context, model worker.Model) error {
	const schema = `{"type":"object","properties":{"ok":{"type":"boolean"}},"required":["ok"],` +
		`"additionalProperties":false}`
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	request := worker.Request{
		Task:   "check",
		Turns:  []string{`Reply with {"ok":true}.`},
		Schema: json.RawMessage(schema),
	}
	_, err := model.Complete(ctx, request)
	return err
}

func checkHosts() (checks []check) {
	home, err := os.UserHomeDir()
	if err != nil {
		return []check{{Name: "hosts", OK: true, Summary: "Not checked: " + err.Error()}}
	}
	for _, installed := range setup.FindInstalled(home, pluginsFolder()) {
		c := check{Name: installed.Host, OK: installed.Problem == nil}
		advice := "`ponder setup " + installed.Host + "` prints the entry to use."
		if installed.Plugin {
			advice = "`ponder setup " + installed.Host + " --install` writes the plugin again."
		}
		switch {
		case installed.Problem != nil:
			c.Summary = installed.File + ": " + installed.Problem.Error()
			c.Advice = advice
		case installed.HasEntry:
			c.Summary = installed.File + " has an entry for Ponder."
		default:
			c.Summary = installed.File + " has no entry for Ponder, though a project may."
			c.Advice = advice
		}
		checks = append(checks, c)
	}
	return checks
}

// printDiagnosis returns exitFailed if a check failed.
func (a *app) printDiagnosis(d diagnosis) error {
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

func (a *app) printCheck(c check) {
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

func (a *app) printRepaired(r *service.Repaired) {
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
