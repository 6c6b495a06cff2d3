package main

import (
	"cmp"
	"context"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/service"
	"github.com/ponder/ponder/internal/workspace"
	"github.com/ponder/ponder/projections/text"
)

func (a *app) recall() *cobra.Command {
	var limit int
	command := &cobra.Command{
		Use:   "recall WORDS",
		Short: "Find what was decided or concluded, this repository's first",
		Args:  cobra.MinimumNArgs(1),
		RunE: a.withService(func(ctx context.Context, s *service.Service, args []string) error {
			a.workspace = cmp.Or(a.workspace, string(workspace.Current()))
			query := strings.Join(args, " ")
			findings, err := s.Recall(ctx, query, limit)
			if err != nil {
				return err
			}
			v := a.voiceOf(query)
			if limit > 0 && len(findings) == limit {
				defer a.stderr.Say(v.Say("These are the best %d; --limit 0 lists all.",
					"상위 %d개입니다. 모두 보려면 --limit 0 을 쓰세요.", limit))
			}
			if a.json {
				return a.printJSON(findings)
			}
			if len(findings) == 0 {
				a.stderr.Say(v.Say("No decision or conclusion has all of those words.",
					"그 단어가 모두 들어 있는 결정이나 결론이 없습니다."))
				return nil
			}
			report := text.Report{Voice: v}
			for _, f := range findings {
				report.Add("## " + text.Inline(text.Clip(f.Text, 100)))
				report.Add(f.Report(v))
			}
			return a.stdout.Markdown(report.String())
		}),
	}
	command.Flags().IntVar(&limit, "limit", 10, "the most to list; 0 for all")
	command.Flags().StringVar(&a.workspace, "workspace", "",
		"the `folder` whose repository comes first, or none (default: the git work tree that this is run in)")
	return command
}

// voiceOf returns the voice of the language that the user chose, or else of the words that they typed.
func (a *app) voiceOf(typed string) text.Voice {
	if a.language == "" && strings.ContainsFunc(typed, func(r rune) bool { return unicode.Is(unicode.Hangul, r) }) {
		return text.Voice(events.Korean)
	}
	return text.Voice(a.language)
}
