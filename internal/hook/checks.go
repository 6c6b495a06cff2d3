package hook

import (
	"context"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"
	sh "mvdan.cc/sh/v3/shell"

	"github.com/ponder/ponder/actors/guard"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/service"
	"github.com/ponder/ponder/internal/store"
	"github.com/ponder/ponder/internal/workspace"
	"github.com/ponder/ponder/projections/text"
)

// showChecks returns the commands behind a finding of verify --exec, as comment lines to put under the command. So the
// user sees them, and an approval holds only for those. If there are none, the finding is dropped.
func (h Hook) showChecks(ctx context.Context, e event, findings []guard.Finding) (_ []guard.Finding, lines string) {
	at := slices.IndexFunc(findings, func(finding guard.Finding) bool { return finding.Rule == "run-checks" })
	if at < 0 {
		return findings, ""
	}
	const unknown = "\n# Ponder cannot tell which commands this would run."
	// Anything else on the line could change the folder or the record first.
	request, readable := readVerify(e)
	if !readable {
		return findings, unknown + " It can, if the line has only ponder verify."
	}
	commands, known := fromStore(ctx, h, func(s *service.Service) ([]string, error) {
		return s.ChecksFor(ctx, request, workspace.Workspace(e.folder))
	})
	if !known {
		return findings, unknown
	}
	if len(commands) == 0 {
		return slices.Delete(findings, at, at+1), ""
	}
	for _, command := range commands {
		lines += "\n# runs: " + strings.ReplaceAll(text.Plain(command), "\n", "\n#   ")
	}
	return findings, lines
}

// readVerify returns the request that an event's command makes. It reports false unless the command is one plain call
// of verify, on the hook's own store and project.
func readVerify(e event) (request service.Start, readable bool) {
	line := strings.TrimSuffix(strings.TrimSpace(e.command), " 2>&1")
	noVariables := func(string) string { return "" }
	words, err := sh.Fields(line, noVariables)
	if err != nil || len(words) == 0 || strings.ContainsAny(e.command, "$\n") {
		return request, false
	}
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.IntVar(&request.Run, "run", 0, "")
	flags.StringVar(&request.Base, "base", "", "")
	for _, name := range []string{"exec", "no-model", "accept-edits", "json"} {
		flags.Bool(name, false, "")
	}
	for _, name := range []string{"check-timeout", "model", "standard-model", "lang", "context"} {
		flags.String(name, "", "")
	}
	if flags.Parse(words[1:]) != nil || flags.Arg(0) != "verify" {
		return request, false
	}
	request.Session = flags.Arg(1)
	if service.NamesRecord(request.Session) {
		name, err := filepath.Rel(e.project(), filepath.Join(e.folder, request.Session))
		request.Record = &events.Document{Name: name}
		return request, err == nil && !filepath.IsAbs(request.Session)
	}
	return request, true
}

// ownReviewers are the sub-agents of Ponder's plugin that review a change. Each starts with an empty context, and
// has no tool that edits.
var ownReviewers = []string{"ponder:verifier", "ponder:critic", "ponder-verifier", "ponder-critic"}

// noteReviewer tells the service whether the replies that are about to be submitted come from one of those.
func (h Hook) noteReviewer(e event) {
	for _, step := range e.steps {
		name := service.ReviewerFile(e.session, step)
		err := h.Spool.Remove(name, store.Reviewer)
		if e.agent != "" && slices.Contains(ownReviewers, e.agentType) {
			err = h.Spool.Write(name, store.Reviewer, true)
		}
		if err != nil {
			h.Warn(err)
		}
	}
}
