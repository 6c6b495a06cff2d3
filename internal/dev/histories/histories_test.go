// Package histories_test holds Ponder to the rules that it has released.
//
// Each folder in testdata was written by a released program, with scripted replies, and is never rewritten. Its
// sessions in whole must pass the audit, those in forged must fail it, and those in unfinished must go on to the same
// end as their namesakes in whole. The guard is no part of the rules, so where it now finds something else, the run
// need only finish and pass the audit.
package histories_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ponder/ponder/actors/orchestrator/rules"
	"github.com/ponder/ponder/actors/worker"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/events/broker"
	"github.com/ponder/ponder/internal/admin"
	"github.com/ponder/ponder/internal/admin/archive"
	"github.com/ponder/ponder/internal/dev/testkit"
	"github.com/ponder/ponder/internal/service"
	"github.com/ponder/ponder/projections"
	"github.com/ponder/ponder/projections/verify"
)

// saved returns the paths of one kind of history, from every release.
func saved(t *testing.T, kind string) []string {
	paths := testkit.Must(filepath.Glob("testdata/*/" + kind + "/*.jsonl"))
	if len(paths) == 0 {
		t.Fatalf("there is no %s history", kind)
	}
	return paths
}

func open(t *testing.T, path string) *archive.Archive {
	file := testkit.Must(os.Open(path))
	defer file.Close()
	export := testkit.Must(archive.Read(file))
	t.Cleanup(func() { export.Close() })
	return export
}

func TestEveryHistoryIsRecomputed(t *testing.T) {
	paths := append(saved(t, "whole"), saved(t, "unfinished")...)
	for _, path := range append(paths, "../../demo/recording.jsonl") {
		checked := testkit.Must(admin.AuditFile(open(t, path)))
		if !checked.OK || len(checked.Unchecked) > 0 {
			t.Errorf("%s: %+v", path, checked)
		}
	}
}

func TestEveryForgeryIsFound(t *testing.T) {
	for _, path := range saved(t, "forged") {
		if checked := testkit.Must(admin.AuditFile(open(t, path))); checked.OK {
			t.Errorf("%s passes: %+v", path, checked)
		}
	}
}

func TestUnfinishedRunsEndAsTheyDidInTheirRelease(t *testing.T) {
	s := testkit.Must(service.Open(t.Context(), service.Config{
		Broker: broker.Options{DataDir: t.TempDir()},
		Models: func(events.Models) (worker.Models, error) { return worker.Models{}, nil },
	}))
	defer s.Close()
	for _, path := range saved(t, "unfinished") {
		t.Run(path, func(t *testing.T) {
			testkit.Must(admin.Of(s.Store).Import(t.Context(), open(t, path)))
			begun := testkit.Recorded(path)
			id := begun[len(begun)-1].Session
			whole := testkit.Recorded(strings.Replace(path, "unfinished", "whole", 1))
			want := testkit.Must(projections.Fold(id, whole))
			wanted := want.RunAt(len(begun))
			if wanted.Started.Verify != nil && wanted.Started.Rules == 1 {
				restartAndAudit(t, s, id)
				return
			}
			for _, e := range want.Events[len(begun):] {
				if want.RunAt(e.Sequence) != wanted {
					continue
				}
				repeat(t, s, id, e)
				if guardDiffers(t, s, id, e) {
					finishAndAudit(t, s, id)
					return
				}
			}
			got := testkit.Must(s.At(t.Context(), id, 0)).Last()
			if got.Status() != wanted.Status() || got.CompletedAt != wanted.CompletedAt {
				t.Fatalf("it is %s at event %d, not %s at %d",
					got.Status(), got.CompletedAt, wanted.Status(), wanted.CompletedAt)
			}
			if a, b := decisions(got.Result), decisions(wanted.Result); a != b {
				t.Errorf("its result is\n%s\nnot\n%s", a, b)
			}
		})
	}
}

// repeat does again what the host or the user did to cause an event. Any other event is left to the rules.
func repeat(t *testing.T, s *service.Service, id string, e events.Event) {
	switch data := e.Data.(type) {
	case *events.StepFailed:
		testkit.Must(s.Submit(t.Context(), id, rules.Submit{Step: data.Step, Fail: data.Reason}))
	case events.Reply:
		testkit.Must(s.Submit(t.Context(), id, rules.Submit{Step: data.Closes().Step, Reply: testkit.JSON(data)}))
	case *events.QuestionAnswered:
		answer := rules.Answer{Question: data.Question, Option: data.Option, Text: data.Text, Channel: data.Channel}
		testkit.Must(s.Answer(t.Context(), id, answer))
	case *events.RunCancelled:
		testkit.Must(s.Cancel(t.Context(), id))
	case *events.RunResumed:
		testkit.Must(s.Resume(t.Context(), id, service.Limits{}))
	}
}

// restartAndAudit resumes a verification of version 1, which must start again under the present rules.
func restartAndAudit(t *testing.T, s *service.Service, id string) {
	testkit.Must(s.Resume(t.Context(), id, service.Limits{}))
	all := testkit.Must(s.At(t.Context(), id, 0)).Verifications()
	old, fresh := all[len(all)-2], all[len(all)-1]
	sameWork := verify.Digest(old.Settings.Clauses) == verify.Digest(fresh.Settings.Clauses) && len(fresh.Open()) > 0
	if checked := testkit.Must(admin.Of(s.Store).Audit(t.Context(), id)); !checked.OK || !sameWork ||
		fresh.Started.Rules == 1 {
		t.Errorf("it started again as %+v, and its audit is %+v", fresh.Started, checked)
	}
}

// guardDiffers reports whether today's guard has found something else in a scan than the guard of the release did.
func guardDiffers(t *testing.T, s *service.Service, id string, e events.Event) bool {
	saved, isScan := e.Data.(*events.RequestScanned)
	if !isScan {
		return false
	}
	fresh := testkit.Must(s.At(t.Context(), id, 0)).Event(e.Sequence).Data.(*events.RequestScanned)
	return testkit.JSON(saved.Literal) != testkit.JSON(fresh.Literal)
}

// finishAndAudit approves every Gate of a run. The run must complete, with Gates, and pass the audit.
func finishAndAudit(t *testing.T, s *service.Service, id string) {
	status := testkit.Must(s.Status(t.Context(), id))
	for status.Completed == nil {
		if q := status.Question; q != nil {
			answer := rules.Answer{Question: q.ID, Option: q.Options[0].ID, Channel: events.ViaTerminal}
			testkit.Must(s.Answer(t.Context(), id, answer))
		} else {
			step := status.Steps[0]
			request := worker.Request{Task: step.Task, Turns: []string{step.Prompt}}
			reply := testkit.Must(testkit.Scoring()(t.Context(), request))
			testkit.Must(s.Submit(t.Context(), id, rules.Submit{Step: step.ID, Reply: reply}))
		}
		status = testkit.Must(s.Status(t.Context(), id))
	}
	checked := testkit.Must(admin.Of(s.Store).Audit(t.Context(), id))
	if result := status.Completed.Think; !checked.OK || !result.Proceed || len(result.Gates) == 0 {
		t.Errorf("its result is %+v, and its audit %+v", result, checked)
	}
}

// decisions returns a result as JSON, without the sentences of Ponder's own that a release may reword.
func decisions(result *events.RunCompleted) string {
	if result != nil && result.Think != nil {
		think := *result.Think
		think.NextSteps = nil
		return testkit.JSON(think)
	}
	return testkit.JSON(result)
}

func TestVersion1HasEveryWayThatARunCanGo(t *testing.T) {
	var all strings.Builder
	for _, path := range testkit.Must(filepath.Glob("testdata/rules1/whole/*.jsonl")) {
		all.Write(testkit.Must(os.ReadFile(path)))
	}
	for _, word := range strings.Fields(`quality_satisfied max_rounds stagnation
		signals forced reopened sharpened no_signal no_execution_intent one_dimension no_result immune not_selected
		not_reached resolved skipped cycle sufficiency budget permitted halted
		signal gate confirm move provider refused
		ponder.approval.reused.v1 ponder.session.forked.v1 ponder.run.resumed.v1 ponder.run.failed.v1
		ponder.run.cancelled.v1 ponder.move.chosen.v1 ponder.loop.stalled.v1`) {
		if !strings.Contains(all.String(), `:"`+word+`"`) {
			t.Errorf("no history has %s", word)
		}
	}
}
