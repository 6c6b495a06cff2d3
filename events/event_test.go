package events_test

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/dev/testkit"
)

const cancelled = `{"specversion":"1.0","id":"e7","source":"user","type":"ponder.run.cancelled.v1","subject":"abc",` +
	`"datacontenttype":"application/json","data":{},"sequence":"0000000007"}`

func TestEveryTypeSurvivesStorage(t *testing.T) {
	unknown := &events.Unknown{Type: "ponder.later.v1", RawMessage: []byte(`{"a":"<b>"}`)}
	for _, data := range append(events.Logged(), unknown) {
		e := events.Event{
			ID: "id", Session: "s", Sequence: 12, Source: events.Thinker,
			Time: time.Unix(5, 6).UTC(), Cause: "c", Data: data,
		}
		if back := testkit.Stored(t, e); !reflect.DeepEqual(back, e) {
			t.Errorf("got %+v, want %+v", back, e)
		}
	}
}

func TestWhatIsNoEventIsRefused(t *testing.T) {
	for _, edit := range [][2]string{
		{cancelled, "hello"},
		{cancelled, "{}"},
		{`"id":"e7",`, ""},
		{`"abc"`, `"a.>"`},
		{"0000000007", "seven"},
		{"0000000007", "0"},
		{`"data":{}`, `"data":[]`},
		{`"data":{}`, `"data":{},"data":{"a":1}`},
	} {
		if err := new(events.Event).UnmarshalJSON([]byte(strings.Replace(cancelled, edit[0], edit[1], 1))); err == nil {
			t.Errorf("with %q for %q it was read", edit[1], edit[0])
		}
	}
}

func TestScoresAreExact(t *testing.T) {
	if gain := events.ScoreOf(0.70) - events.ScoreOf(0.65); gain != 5*events.Hundredth {
		t.Errorf("0.70 − 0.65 = %d millionths", gain)
	}
	for f, want := range map[float64]string{0: "0.00", 0.8: "0.80", 0.7998: "0.799", 1: "1.00"} {
		if got := events.ScoreOf(f).String(); got != want {
			t.Errorf("%v is shown as %s, want %s", f, got, want)
		}
	}
}

func TestAnEventIsReadHoweverItIsSpaced(t *testing.T) {
	spaced := " " + strings.NewReplacer(`":`, `" : `, `,"`, ` ,	"`, "{}", "{ }").Replace(cancelled)
	var want, got events.Event
	testkit.Must(0, want.UnmarshalJSON([]byte(cancelled)))
	if err := got.UnmarshalJSON([]byte(spaced)); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("%s: %+v, %v", spaced, got, err)
	}
}
