package worker

import (
	"context"
	"strings"
	"testing"

	"github.com/ponder/ponder/events"
)

func TestOnlyAWholeReplyIsBlamedOnTheModel(t *testing.T) {
	for text, weak := range map[string]bool{
		"": false, "<think>" + goodReply: false, goodReply[:20]: false, `{"stuck":"perhaps"}`: true,
	} {
		model := modelFunc(func(context.Context, Request) (string, error) { return text, nil })
		done := perform(t.Context(), Models{Deep: model, Standard: model}, nil,
			&events.WorkOffered{Task: events.TaskJudgeStuck})
		if done.Failure == nil || strings.Contains(done.Failure.Reason, "too weak") != weak {
			t.Errorf("%q: %v", text, done.Failure)
		}
	}
}

// An echoWorkspace names each excerpt after the pattern, as a search does.
type echoWorkspace struct{}

func (echoWorkspace) Lookup(_ context.Context, lookup events.Lookup) (events.Excerpt, error) {
	return events.Excerpt{Path: "glob " + lookup.Pattern, Text: "(nothing)"}, nil
}

func TestAnExcerptThatTheLogWouldRefuseIsNotKept(t *testing.T) {
	a := attempt{workspace: echoWorkspace{}, offer: &events.WorkOffered{}}
	a.offer.Lookups = 2
	told := a.look(t.Context(), []events.Lookup{{Pattern: "**/secrets/*"}, {Pattern: "*.go"}})
	if !strings.Contains(told, "Look-up 1 was refused") || len(a.done.Excerpts) != 1 {
		t.Errorf("%s\n%v", told, a.done.Excerpts)
	}
}

func TestAContradictionIsIgnoredOnlyIfThereIsNoEvidence(t *testing.T) {
	const critique = `{"critique":"c","follow_up_question":"q","contradicted_by":"None",` +
		`"depth":1,"coherence":1,"completeness":1,"practicality":1,"humility":1}`
	model := modelFunc(func(context.Context, Request) (string, error) { return critique, nil })
	models := Models{Deep: model, Standard: model}
	offer := &events.WorkOffered{Task: events.TaskScore}
	done := perform(t.Context(), models, nil, offer)
	if done.Calls != 1 || strings.Contains(string(done.Reply), "None") {
		t.Errorf("with no evidence: %s, %v", done.Reply, done.Failure)
	}
	offer.Checks.Quotable = []string{"some context"}
	if done := perform(t.Context(), models, nil, offer); done.Failure == nil {
		t.Errorf("with evidence that lacks the words: %s", done.Reply)
	}
}
