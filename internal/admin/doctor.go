package admin

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/ponder/ponder/actors/worker"
	"github.com/ponder/ponder/internal/provider"
	"github.com/ponder/ponder/internal/setup"
	"github.com/ponder/ponder/internal/store"
)

// A Doctor checks the store, the models' settings and each host's entry. It changes nothing.
type Doctor struct {
	// Open opens the store. The doctor calls release when it has done.
	Open func(context.Context) (s *store.Store, release func(), err error)
	// Models returns the models that a new run would use.
	Models func() (worker.Models, error)
	// CallModels makes one small call to each model, which spends tokens.
	CallModels bool
	// HookFaults are what is wrong with the hooks' settings.
	HookFaults []error
	// Command is how the user runs Ponder on this store. Advice begins with it.
	Command string
}

// A Diagnosis is all that `ponder doctor` found.
type Diagnosis struct {
	OK       bool      `json:"ok"`
	Repaired *Repaired `json:"repaired,omitempty"`
	Checks   []Check   `json:"checks"`
}

// A Check is the state of one thing: the store, the models or a host.
type Check struct {
	Name    string   `json:"name"`
	OK      bool     `json:"ok"`
	Summary string   `json:"summary"`
	Details []string `json:"details,omitempty"`
	Advice  string   `json:"advice,omitempty"`
}

// Diagnose makes every check. A fault is in the result, and is no error.
func (d Doctor) Diagnose(ctx context.Context) Diagnosis {
	checks := append([]Check{d.checkStore(ctx), d.checkModels(ctx)}, checkHosts()...)
	for _, fault := range d.HookFaults {
		checks = append(checks, Check{Name: "hooks", Summary: fault.Error()})
	}
	failed := slices.ContainsFunc(checks, func(c Check) bool { return !c.OK })
	return Diagnosis{OK: !failed, Checks: checks}
}

func (d Doctor) checkStore(ctx context.Context) Check {
	s, release, err := d.Open(ctx)
	if err != nil {
		return Check{Name: "store", Summary: err.Error()}
	}
	defer release()
	audited, err := Of(s).Audit(ctx, "")
	if err != nil {
		return Check{Name: "store", Summary: err.Error()}
	}
	c := Check{Name: "store", OK: audited.OK, Summary: audited.Totals()}
	for _, fault := range audited.Faults {
		c.Details = append(c.Details, fault.String())
	}
	c.Details = append(c.Details, audited.Repairs()...)
	switch {
	case audited.OK:
	case audited.Damaged && s.Options.URL == "":
		c.Advice = "Run `" + d.Command + " doctor --repair`. If you have an export, add `--from FILE`."
	case audited.Damaged:
		c.Advice = "Import your backup into a new log, and then what `ponder export --all` can read of this one."
	default:
		c.Advice = "No event is lost, so a repair will not help. These sessions break the rules; do not rely on them."
	}
	return c
}

func (d Doctor) checkModels(ctx context.Context) Check {
	c := Check{Name: "models", OK: true}
	models, err := d.Models()
	switch {
	case errors.Is(err, provider.ErrNoModel) || err == nil && models.Deep == nil:
		c.Summary = "None is configured, so a host or you must play the roles. `ponder demo` needs none."
		return c
	case err != nil:
		return Check{Name: c.Name, Summary: err.Error()}
	}
	c.Summary = fmt.Sprintf("Deep: %s. Standard: %s.", models.Deep.Name(), models.Standard.Name())
	if !d.CallModels {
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

func checkHosts() (checks []Check) {
	home, err := os.UserHomeDir()
	if err != nil {
		return []Check{{Name: "hosts", OK: true, Summary: "Not checked: " + err.Error()}}
	}
	for _, installed := range setup.FindInstalled(home, setup.PluginsFolder()) {
		c := Check{Name: installed.Host, OK: installed.Problem == nil}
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
