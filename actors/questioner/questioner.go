// Package questioner defines the role that judges and asks: it scores answers,
// scans requests, and says whether and how someone is stuck.
package questioner

import (
	"embed"
	"errors"
	"fmt"
	"strings"

	"github.com/ponder/ponder/actors/internal/evidence"
	"github.com/ponder/ponder/actors/internal/task"
	"github.com/ponder/ponder/events"
)

//go:embed *.tmpl
var prompts embed.FS

// Tasks returns the questioner's tasks.
//
// Deprecated: It is for Ponder's own packages. Use package ponder to run a protocol.
func Tasks() map[events.Task]task.Definition {
	return map[events.Task]task.Definition{
		events.TaskScan:       task.Define(prompts, "scan.tmpl", acceptScan).WithLookups(),
		events.TaskScore:      task.Define(prompts, "score.tmpl", acceptAssessment).WithLookups(),
		events.TaskCheck:      task.Define(prompts, "check.tmpl", acceptTrial),
		events.TaskRoute:      task.Define(prompts, "route.tmpl", acceptPick),
		events.TaskJudgeStuck: task.Define(prompts, "judge_stuck.tmpl", acceptJudgement),
	}
}

// acceptAssessment refuses a claim that evidence contradicts the answer, unless it quotes that evidence.
func acceptAssessment(a events.Assessment, checks events.Checks) (events.Reply, error) {
	a.Check = strings.TrimSpace(a.Check)
	a.ContradictedBy = strings.TrimSpace(a.ContradictedBy)
	if a.ContradictedBy != "" && !evidence.In(checks.Quotable...).Has(a.ContradictedBy) {
		return nil, fmt.Errorf("contradicted_by %.80q is not in the context, an excerpt or a check's output; "+
			"copy a phrase exactly, or leave the field empty", a.ContradictedBy)
	}
	return &events.AnswerScored{Assessment: a}, nil
}

func acceptTrial(t events.Trial, _ events.Checks) (events.Reply, error) {
	switch {
	case !t.Ran:
		t = events.Trial{}
	case strings.TrimSpace(t.Output) == "":
		return nil, errors.New("output is missing: copy what the check printed, or give its exit code")
	}
	t.Output = strings.ToValidUTF8(t.Output[:min(len(t.Output), events.MaxExcerptBytes)], "")
	return &events.AnswerChecked{Trial: t}, nil
}

func acceptPick(p events.Pick, _ events.Checks) (events.Reply, error) {
	return &events.PersonaRouted{Pick: p}, nil
}

func acceptJudgement(j events.Judgement, _ events.Checks) (events.Reply, error) {
	return &events.AttemptsJudged{Judgement: j}, nil
}

// acceptScan refuses a scan unless the evidence of every signal really is in the material.
func acceptScan(scan events.Scan, checks events.Checks) (events.Reply, error) {
	sources := evidence.In(checks.Quotable...)
	for i, signal := range scan.Signals {
		if !sources.Has(signal.Evidence) {
			return nil, fmt.Errorf("signals[%d].evidence %.80q is not in the request, the context, the result, "+
				"an answer or an excerpt; copy a phrase exactly", i, signal.Evidence)
		}
	}
	return &events.RequestScanned{Scan: scan}, nil
}

// Bare returns text in the form in which evidence is compared: without letter case, spacing or quotation marks.
//
// Deprecated: It is for Ponder's own packages, and was exported by accident.
func Bare(s string) string { return evidence.Normalise(s) }
