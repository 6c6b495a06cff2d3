package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/service"
	"github.com/ponder/ponder/projections/sessions"
	"github.com/ponder/ponder/projections/text"
)

func (a *app) sessions() *cobra.Command {
	var filter sessions.Filter
	command := &cobra.Command{
		Use:   "sessions [WORDS]",
		Short: "List or search sessions, the latest first",
		RunE: a.withService(func(ctx context.Context, s *service.Service, args []string) error {
			filter.Search = strings.Join(append(args, filter.Search), " ")
			entries, err := s.Sessions(ctx, filter)
			if err != nil {
				return err
			}
			if filter.Limit > 0 && len(entries) == filter.Limit {
				defer a.stderr.Say(fmt.Sprintf("These are the latest %d; --limit 0 lists all.", filter.Limit))
			}
			if a.json {
				return a.printJSON(entries)
			}
			return a.printSessions(entries)
		}),
	}
	flags := command.Flags()
	flags.IntVar(&filter.Limit, "limit", 50, "the most to list; 0 for all")
	flags.StringVar(&filter.Search, "search", "", "the same as WORDS: all must be among a session's thoughts")
	flags.StringVar(&filter.Status, "status", "",
		"only those that are running, interrupted, waiting, completed, failed, cancelled or idle")
	flags.StringVar(&filter.Protocol, "protocol", "",
		"only those with a run of "+strings.Join(events.Think.Values(), ", "))
	return command
}

func (a *app) printSessions(entries []sessions.Entry) error {
	if len(entries) == 0 {
		a.stderr.Say("No sessions.")
		return nil
	}
	table := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "SESSION\tUPDATED\tPROTOCOL\tSTATUS\tCOST\tTITLE")
	var total sessions.Entry
	for _, e := range entries {
		updated := ""
		if at, err := time.Parse(time.RFC3339, e.Updated); err == nil {
			updated = at.Local().Format("2006-01-02 15:04")
		}
		if e.Interrupted {
			e.Status = "interrupted"
		}
		title := cmp.Or(text.Line(e.Error), text.Clip(e.Title, 50))
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\n", e.Session, updated, e.Protocol, e.Status, cost(e), title)
		total.Tokens += e.Tokens
		total.CharactersOut += e.CharactersOut
		total.CharactersIn += e.CharactersIn
	}
	if err := table.Flush(); err != nil || cost(total) == "-" {
		return err
	}
	a.stdout.Say("Total: " + cost(total))
	return nil
}

// cost gives a session's tokens. For the host, whose tokens Ponder cannot count, it gives characters.
func cost(e sessions.Entry) string {
	var parts []string
	if e.Tokens > 0 {
		parts = append(parts, fmt.Sprintf("%d tokens", e.Tokens))
	}
	if e.CharactersOut+e.CharactersIn > 0 {
		parts = append(parts, fmt.Sprintf("%d characters out, %d in", e.CharactersOut, e.CharactersIn))
	}
	return cmp.Or(strings.Join(parts, "; "), "-")
}
