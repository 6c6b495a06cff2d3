package contract

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/lazy"
	"github.com/ponder/ponder/projections"
	"github.com/ponder/ponder/projections/text"
	"github.com/ponder/ponder/projections/verify"
)

// A confirmation is a verification of a run's contract. Its methods accept nil, which means that there is none.
type confirmation struct {
	// One of these is set: a run of verify, or what think said of a result that it was given.
	verified *verify.State
	result   *events.Verification

	date  string
	voice text.Voice
}

// checkOfResult returns the latest check of a think run by think --result, or nil.
func checkOfResult(session *projections.Session, number int, v text.Voice) *confirmation {
	for _, r := range slices.Backward(session.Thinks()) {
		isAbout := r.Settings.Verifies == number || r.Started.Run == number
		if isAbout && r.Result != nil && r.Result.Think.Verification != nil {
			date := day(session.Event(r.CompletedAt).Time)
			return &confirmation{result: r.Result.Think.Verification, date: date, voice: v}
		}
	}
	return nil
}

// blocks returns the verification in full.
func (c *confirmation) blocks() []string { return c.write(true) }

// summary returns the headline, and only what a reviewer must look at.
func (c *confirmation) summary() []string { return c.write(false) }

func (c *confirmation) write(whole bool) []string {
	if c == nil {
		return nil
	}
	v := c.voice
	checkedOn := v.Say("Checked on %s. ", "%s 검증. ", c.date)
	if c.verified == nil {
		headline := v.Say("The supplied result **does not fit**.", "전달받은 결과물은 결정과 **맞지 않습니다**.")
		if c.result.Fits {
			headline = v.Say(
				"A model found no fault in the supplied result. That is tied to no tree, and proves no clause.",
				"모델은 전달받은 결과물에서 문제를 찾지 못했습니다. 이는 어느 코드에도 묶여 있지 않고, 조항을 입증하지도 않습니다.")
		}
		return nonEmpty(checkedOn+headline, list(inlineAll(c.result.Findings)))
	}
	result := c.verified.Verdict()
	if result.Stale != "" {
		return []string{checkedOn + c.verified.Headline(v)}
	}
	var items []string
	for _, clause := range result.Clauses {
		if whole || clause.Verdict != events.VerdictMet {
			items = append(items, c.item(clause))
		}
	}
	return nonEmpty(checkedOn+c.verified.Headline(v), list(items),
		labelled(v.Say("Edits to the tests:", "테스트 수정:"), verify.TestEdits(result.TestEdits, v)),
		labelled(v.Say("Could not be read:", "읽지 못한 파일:"), verify.Unread(result.Unread, v)),
		labelled(v.Say("Findings:", "발견 사항:"), inlineAll(result.Findings)),
		labelled(v.Say("Changed, but not read:", "변경되었으나 읽지 않은 파일:"), verify.LeftOut(result.LeftOut, v)),
		c.verified.Unmatched(v), "*"+c.verified.Method(v)+"*")
}

func (c *confirmation) item(clause events.ClauseOutcome) string {
	item := inline(clause.ID) + " (" + verify.VerdictName(clause.Verdict, c.voice) + "): " + inline(clause.Reason)
	return item + verify.Grounds(clause, c.voice)
}

func nonEmpty(blocks ...string) []string {
	return slices.DeleteFunc(blocks, func(block string) bool { return block == "" })
}

// sealLine returns the line of the front matter that keeps the verdict, or "" if there is no current, sealed one.
func (c *confirmation) sealLine() string {
	if c == nil || c.verified == nil || c.verified.Stale != "" || c.verified.Result.Verify.Seal == nil {
		return ""
	}
	result := c.verified.Result.Verify
	seal := fmt.Sprintf("%s clauses=%s change=%s judge=%s",
		result.Outcome, result.Seal.Clauses, result.Seal.Change, result.Seal.Judge)
	return "seal: " + strconv.Quote(seal) + "\n"
}

var sealValue = lazy.Regexp(`^(fits|broken|unproven) clauses=(\w+) change=(\w+) judge=(.*)$`)

// parseSeal reads what sealLine wrote. It returns nil for anything else.
func parseSeal(value string) *Sealed {
	match := sealValue().FindStringSubmatch(value)
	if match == nil {
		return nil
	}
	return &Sealed{events.Outcome(match[1]), events.Seal{Clauses: match[2], Change: match[3], Judge: match[4]}}
}
