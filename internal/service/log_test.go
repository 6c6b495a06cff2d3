package service_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/admin"
	"github.com/ponder/ponder/internal/admin/archive"
	"github.com/ponder/ponder/internal/dev/testkit"
	"github.com/ponder/ponder/internal/service"
	"github.com/ponder/ponder/projections/run"
	"github.com/ponder/ponder/projections/sessions"
)

func (n node) export(session string) string {
	var b bytes.Buffer
	testkit.Must(0, admin.Of(n.Store).Export(n.t.Context(), session, &b))
	return b.String()
}

func (n node) importing(r io.Reader) (admin.Imported, error) {
	file, err := archive.Read(r)
	if err != nil {
		return admin.Imported{}, err
	}
	defer file.Close()
	return admin.Of(n.Store).Import(n.t.Context(), file)
}

func TestAForkAtEveryEventFinishes(t *testing.T) {
	t.Parallel()
	n := open(t, t.TempDir(), sampleScript)
	for _, request := range samples {
		parent := n.finish(n.run(request))
		whole := n.events(parent.Session)
		before := n.export(parent.Session)
		for at := 1; at <= len(whole); at++ {
			calls := len(n.Calls())
			fork := testkit.Must(n.Fork(t.Context(), parent.Session, service.Fork{At: at}, events.ViaCommand))
			status := testkit.Must(n.Status(t.Context(), fork.Session))
			if status.Sequence != at+1 || status.Interrupted != (status.Status == run.Running) {
				t.Errorf("a fork at %d does not wait: %+v", at, status)
			}
			got := n.finish(n.wait(n.Resume(t.Context(), fork.Session, service.Limits{})))
			calls = len(n.Calls()) - calls
			if got.Report != parent.Report || calls != replies(whole[at:]) {
				t.Errorf("%s at %d: %d calls for %d steps, and\n%s",
					request.Protocol, at, calls, replies(whole[at:]), got.Report)
			}
		}
		if n.export(parent.Session) != before {
			t.Error("the parent changed")
		}
	}
	if checked := testkit.Must(admin.Of(n.Store).Audit(t.Context(), "")); !checked.OK || checked.Sessions < 40 {
		t.Errorf("%+v", checked)
	}
}

func TestAForkOfAForkSurvivesExport(t *testing.T) {
	source := open(t, t.TempDir(), sampleScript)
	n := open(t, t.TempDir(), nil)
	last := source.finish(source.run(samples[1]))
	for range 2 {
		otherAnswer := service.Fork{Question: "question_2", Option: "b"}
		last = source.finish(source.wait(source.Fork(t.Context(), last.Session, otherAnswer, events.ViaCommand)))
	}
	exported := source.export(last.Session)
	if _, err := n.importing(strings.NewReader(exported)); err != nil || n.export(last.Session) != exported {
		t.Error(err)
	}
}

func TestAForkInheritsNoApproval(t *testing.T) {
	n := open(t, t.TempDir(), sampleScript)
	request := service.Start{Protocol: events.Think, Input: "S0a"}
	parent := n.finish(n.run(request))
	fork := testkit.Must(n.Fork(t.Context(), parent.Session, service.Fork{At: parent.Sequence}, events.ViaCommand))
	for session, asks := range map[string]bool{parent.Session: false, fork.Session: true} {
		request.Session = session
		if (n.run(request).Question != nil) != asks {
			t.Errorf("asked again in %s: want %v", session, asks)
		}
	}
}

func TestImportTakesFilesAsPeopleSaveThem(t *testing.T) {
	source := open(t, t.TempDir(), sampleScript)
	parent := source.finish(source.run(samples[1]))
	otherAnswer := service.Fork{Question: "question_2", Text: "다른 답"}
	fork := source.finish(source.wait(source.Fork(t.Context(), parent.Session, otherAnswer, events.ViaCommand)))
	clean := source.export(fork.Session)
	for name, saved := range map[string]string{
		"as it was": clean,
		"Windows":   "\ufeff\r\n" + strings.TrimSpace(strings.ReplaceAll(clean, "\n", "\r\n\r\n")),
		"joined":    source.export(parent.Session) + "\ufeff" + clean,
	} {
		n := open(t, t.TempDir(), nil)
		first := testkit.Must(n.importing(strings.NewReader(saved)))
		again := testkit.Must(n.importing(strings.NewReader(saved)))
		if n.export(fork.Session) != clean || again.Added != 0 || again.Present != first.Added ||
			testkit.Must(n.Show(t.Context(), fork.Session, 0)).Report != fork.Report {
			t.Errorf("%s: %+v, then %+v", name, first, again)
		}
	}
}

func TestABadFileIsRefusedByLineBeforeAnythingIsWritten(t *testing.T) {
	source := open(t, t.TempDir(), sampleScript)
	n := open(t, t.TempDir(), nil)
	lines := slices.Collect(strings.Lines(source.export(source.finish(source.run(samples[0])).Session)))
	// edit returns the export with the lines at i and i+1 replaced.
	edit := func(i int, with ...string) io.Reader {
		return strings.NewReader(strings.Join(slices.Concat(lines[:i], with, lines[min(i+2, len(lines)):]), ""))
	}
	foreignType := strings.Replace(lines[2], "ponder.", "com.example.", 1)
	unknownStep := strings.Replace(lines[2], "step_1", "step_9", 1)
	for want, file := range map[string]io.Reader{
		fmt.Sprintf("line %d: it is cut off", len(lines)): edit(len(lines)-1, lines[len(lines)-1][:40]),
		"line 4: event 4 of session":                      edit(3, lines[4], lines[3]),
		"line 6: event 6 of session":                      edit(5, lines[6]),
		`line 3: "com.example.answer`:                     edit(2, foreignType, lines[3]),
		"line 3: session":                                 edit(2, unknownStep, lines[3]),
		"line 1: it is cut off, or no event":              strings.NewReader("id,name\n"),
		"line 5: it is cut off, or no event":              edit(4, strings.TrimSpace(lines[4]), lines[5]),
		"holds no event":                                  strings.NewReader("\r\n"),
	} {
		if _, err := n.importing(file); !errors.Is(err, actors.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if listed := testkit.Must(n.Sessions(t.Context(), sessions.Filter{})); len(listed) > 0 {
		t.Errorf("something was written: %+v", listed)
	}
	diverging := edit(2, strings.Replace(lines[2], "insight", "other", 1), lines[3])
	if _, err := source.importing(diverging); !errors.Is(err, actors.ErrConflict) {
		t.Errorf("a session that diverges: %v", err)
	}
}

func TestAuditNamesTheFirstWrongEvent(t *testing.T) {
	n := open(t, t.TempDir(), sampleScript)
	for _, c := range []struct {
		sample         int
		old, new, want string
	}{
		{0, `"score":0.5`, `"score":0.9`,
			"event 5 (ponder.answer.scored.v1) is wrong: data.score is 0.9, but the rules give 0.5"},
		{0, `"depth":0.5`, `"depth":1`, "event 5 "},
		{0, `"threshold":0.8`, `"threshold":0.5`,
			"event 6 (ponder.steps.requested.v1) is wrong: the rules give ponder.run.completed.v1"},
		{0, `"reason":"stagnation"`, `"reason":"max_rounds"`, "ponder.loop.stalled.v1"},
		{1, `"option":"approve"`, `"option":"reconsider"`, "event 7 "},
		{1, `"reason":"no_signal"`, `"reason":"immune"`, "ponder.phase.skipped.v1"},
		{1, `"proceed":true`, `"proceed":false`, "data.think.proceed is false"},
		{1, `"evidence":"S1b"`, `"evidence":"made up"`, "event 3 "},
		{2, `"rules":2`, `"rules":3`, "rules version 3"},
	} {
		exported := n.export(n.finish(n.run(samples[c.sample])).Session)
		file := testkit.Must(archive.Read(strings.NewReader(strings.Replace(exported, c.old, c.new, 1))))
		checked := testkit.Must(admin.AuditFile(file))
		file.Close()
		if got := fmt.Sprintf("%+v", checked); !strings.Contains(got, c.want) || checked.OK != (c.sample == 2) {
			t.Errorf("with %s: %s", c.new, got)
		}
	}
}
