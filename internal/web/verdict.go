package web

import (
	"cmp"
	"net/url"
	"strconv"
	"time"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/service"
	"github.com/ponder/ponder/projections/text"
	"github.com/ponder/ponder/projections/verify"
)

// The states of a verdict. Only the first is shown as a fit.
const (
	verdictFits     = "fits"
	verdictEdited   = "edited"   // It fits clauses that are weaker than those which were agreed.
	verdictSupplied = "supplied" // It fits a diff that the caller gave, which may not be the code.
	verdictUnfit    = "unfit"
	verdictUnproven = "unproven"
	verdictStale    = "stale"
	verdictUnsure   = "unsure" // This server cannot tell whether it is stale.
)

// A verdictView is the outcome of a completed verification, with its contract and its time.
type verdictView struct {
	frame
	Run   int
	State string
	// Was is the state that the verdict had when it was given. It is empty unless the verdict is or may be stale.
	Was string
	// Caveat says why it is no plain verdict on the code as it is now, and is empty if it is one.
	Caveat   string
	Tally    string
	Contract string
	Time     string // in RFC 3339
	// Link leads to its review, and Later to that of the verification which has replaced it.
	Link, Later string
}

// viewVerdict returns the verdict of a completed verification. later is its successor, or the zero value.
func (p sessionPage) viewVerdict(state *verify.State, later service.Successor) *verdictView {
	result := state.Result.Verify
	view := &verdictView{
		frame:    p.frame,
		Run:      state.Started.Run,
		State:    stateWhenGiven(result),
		Tally:    tally(result, p.Voice),
		Contract: contractName(state.Settings, p.Voice),
		Time:     state.Completion.Time.UTC().Format(time.RFC3339),
		Link:     reviewLink(p.Session, state.Started.Run, 0),
	}
	if p.Past() {
		view.Link = reviewLink(p.Session, view.Run, p.Sequence)
	}
	switch {
	case later.Run != 0:
		view.outdate(verdictStale, p.Say("A later verification has replaced it.", "이후의 검증이 이 판정을 대신합니다."))
		view.Later = reviewLink(later.Session, later.Run, 0)
	case state.Stale == events.StaleUnknown || state.Stale == events.StaleNoTree:
		view.outdate(verdictUnsure, verify.WhyStale(state.Stale, p.Voice))
	case state.Stale != "":
		view.outdate(verdictStale, verify.WhyStale(state.Stale, p.Voice))
	case view.State == verdictEdited:
		view.Caveat = p.Say("The clauses that it meets are not those that were first agreed.",
			"충족한 조항은 처음 합의한 조항과 다릅니다.")
	case view.State == verdictSupplied:
		view.Caveat = p.Say("Nothing shows that the code is what this diff says.",
			"실제 코드가 이 diff와 같은지는 알 수 없습니다.")
	case result.EditsAwaitAcceptance():
		view.Caveat = p.Say("It cannot fit until the user accepts the edit.", "사용자가 수정을 수락하기 전에는 적합할 수 없습니다.")
	}
	return view
}

func (v *verdictView) outdate(state, why string) {
	v.Was = v.State
	v.State = state
	v.Caveat = why
}

func stateWhenGiven(result *events.VerifyResult) string {
	switch {
	case result.Outcome == events.OutcomeUnproven:
		return verdictUnproven
	case !result.Fits:
		return verdictUnfit
	case len(events.Weakening(result.Edits)) > 0:
		return verdictEdited
	case result.Seal == nil && result.Outcome != "":
		return verdictSupplied
	}
	return verdictFits
}

func tally(result *events.VerifyResult, v text.Voice) string {
	met := 0
	for _, clause := range result.Clauses {
		if clause.Verdict == events.VerdictMet {
			met++
		}
	}
	return v.Say("%d of %d clauses met", "조항 %[2]d개 중 %[1]d개 충족", met, len(result.Clauses))
}

// contractName says what a change was held to.
func contractName(settings events.VerifySettings, v text.Voice) string {
	var agreed string
	switch {
	case settings.Run != 0 && settings.Session != "":
		agreed = v.Say("the contract of run %d in session %s", "세션 %[2]s의 실행 %[1]d에서 합의한 계약",
			settings.Run, settings.Session)
	case settings.Run != 0:
		agreed = v.Say("the contract of run %d", "실행 %d에서 합의한 계약", settings.Run)
	}
	if agreed != "" && settings.Record != "" {
		return agreed + " (" + settings.Record + ")"
	}
	return cmp.Or(agreed, settings.Record, v.Say("the repository's records", "저장소의 기록"))
}

// reviewLink returns the address of a verification's review, as it was after an event, or as it is now for 0.
func reviewLink(session string, run, at int) string {
	query := url.Values{"review": {strconv.Itoa(run)}}
	if at > 0 {
		query.Set("at", strconv.Itoa(at))
	}
	return "/sessions/" + session + "?" + query.Encode() + "#review"
}
