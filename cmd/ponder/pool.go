package main

import (
	"cmp"
	"log/slog"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/service"
	"github.com/ponder/ponder/projections/text"
)

// poolFlags adds the flags of a process that belongs to a shared pool.
// Call the returned function after the flags are parsed: it checks them and builds the configuration.
func (a *app) poolFlags(flags *pflag.FlagSet) func() (service.Config, error) {
	pool := flags.String("pool", "default", "the `name` of the pool to share work with")
	roles := flags.StringSlice("roles", []string{"all"},
		"the `roles` that this process plays: all, none, personas, or any of "+text.Join(events.Roles()))
	calls := flags.Int("concurrency", 16, "the most model calls in flight")
	a.workspaceFlag(flags, "none")
	return func() (service.Config, error) {
		a.workspace = cmp.Or(a.workspace, "none")
		config := a.config()
		config.Pool = &service.Pool{Name: strings.ToLower(*pool)}
		config.Calls = *calls
		config.Logger = a.logger(slog.LevelInfo)
		if !events.ValidName(config.Pool.Name) || config.Pool.Name == events.NoPool || *calls < 1 {
			return config, actors.Refuse(actors.ErrInvalid,
				"--pool must be a name of letters, digits and hyphens other than none, and --concurrency at least 1")
		}
		config.Pool.Roles = selectRoles(*roles)
		return config, checkRoleNames(*roles)
	}
}

// selectRoles returns the roles that the values of --roles name, either directly or through "all" or "personas".
func selectRoles(names []string) []events.Role {
	var selected []events.Role
	for _, role := range events.Roles() {
		isPersona := role != events.Thinker && role != events.Questioner
		selectsRole := func(name string) bool {
			return isAny(name, "all", string(role)) || (isPersona && isAny(name, "personas"))
		}
		if slices.ContainsFunc(names, selectsRole) {
			selected = append(selected, role)
		}
	}
	return selected
}

// checkRoleNames refuses a value of --roles that is neither a role nor a group of roles.
func checkRoleNames(names []string) error {
	for _, name := range names {
		role := events.Role(strings.ToLower(strings.TrimSpace(name)))
		if !isAny(name, "all", "none", "personas") && !slices.Contains(events.Roles(), role) {
			return actors.Refuse(actors.ErrInvalid,
				"%.40q is no role: use all, none, personas, or any of %s", name, text.Join(events.Roles()))
		}
	}
	return nil
}

// isAny reports whether what the user typed is one of the lower-case names, ignoring case and surrounding space.
func isAny(typed string, names ...string) bool {
	return slices.Contains(names, strings.ToLower(strings.TrimSpace(typed)))
}
