package main

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/service"
	"github.com/ponder/ponder/internal/workspace"
	"github.com/ponder/ponder/projections/text"
	"github.com/ponder/ponder/projections/verify"
)

func (a *app) clauses() *cobra.Command {
	return &cobra.Command{
		Use:   "clauses [FILE]",
		Short: "List the clauses that are in force, or show how a file is read",
		Args:  cobra.MaximumNArgs(1),
		RunE: a.withService(func(ctx context.Context, s *service.Service, args []string) error {
			a.workspace = string(workspace.Current())
			if len(args) == 0 {
				return a.listInForce(ctx, s)
			}
			file, err := a.readRecord(args[0])
			if err != nil {
				return err
			}
			record, err := s.Clauses(ctx, *file, workspace.Current())
			if err != nil {
				return err
			}
			return a.printClauses(record.Clauses)
		}),
	}
}

// listInForce lists the open contract's clauses, and then the lasting ones of the other records.
func (a *app) listInForce(ctx context.Context, s *service.Service) error {
	open, shelf, err := s.InForce(ctx, workspace.Current())
	if err != nil {
		a.stderr.Complain("warning", "the open contract cannot be read: "+err.Error())
	}
	v := text.Voice(a.language)
	for _, file := range shelf.Skipped(v) {
		a.stderr.Say(v.Say("[Skipped] %s: %s", "[건너뜀] %s: %s", file.Path, file.Reason))
	}
	lasting := slices.DeleteFunc(shelf.Lasting(), func(c events.Clause) bool { return c.From.Record == open.Path })
	return a.printClauses(slices.Concat(open.Clauses, lasting))
}

func (a *app) printClauses(clauses []events.Clause) error {
	v := text.Voice(a.language)
	var items []string
	for i, clause := range clauses {
		isLasting := clause.Lasts()
		clauses[i].Span = events.ThisTask
		if isLasting {
			clauses[i].Span = events.Lasting
		}
		lines := []string{"**" + text.Inline(clause.ID) + "**: " + text.Inline(verify.WholeText(&clauses[i], v))}
		if clause.From != nil {
			lines = append(lines, v.Say("From %s", "출처: %s", text.Inline(clause.From.Record)))
		}
		if isLasting && len(clause.AppliesTo)+len(clause.Paths)+len(clause.Check) == 0 {
			lines = append(lines, v.Say("It applies to no path yet, so no later change is held to it.",
				"적용 경로가 없어, 이후의 변경에는 아직 적용되지 않습니다."))
		}
		items = append(items, strings.Join(lines, "\n  - "))
	}
	if a.json {
		return a.printJSON(append([]events.Clause{}, clauses...))
	}
	report := text.Report{Voice: v}
	report.List(items)
	report.Add(v.Say("Clauses: %d.", "조항: %d개.", len(clauses)))
	return a.stdout.Markdown(report.String())
}
