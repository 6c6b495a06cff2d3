package contract

import (
	"slices"
	"time"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections"
	"github.com/ponder/ponder/projections/text"
)

// A confirmation is a verification of a run's contract. Its methods accept nil, which means that there is none.
type confirmation struct {
	events.VerifyResult
	date  string
	voice text.Voice
}

// latestConfirmation returns the latest completed verification of a think run, by verify or by think --result.
func latestConfirmation(session *projections.Session, number int, v text.Voice) *confirmation {
	for _, r := range slices.Backward(session.Runs) {
		if r.Result == nil || (checkedRun(r.Started) != number && r.Started.Run != number) {
			continue
		}
		c := &confirmation{date: session.Event(r.CompletedAt).Time.UTC().Format(time.DateOnly), voice: v}
		switch {
		case r.Result.Verify != nil:
			c.VerifyResult = *r.Result.Verify
		case r.Result.Think != nil && r.Result.Think.Verification != nil:
			c.Fits = r.Result.Think.Verification.Fits
			c.Findings = r.Result.Think.Verification.Findings
		default:
			continue
		}
		return c
	}
	return nil
}

// blocks returns the verification in full, with a table of the verdicts.
func (c *confirmation) blocks() []string {
	if c == nil {
		return nil
	}
	r := &text.Report{Voice: c.voice}
	var rows [][]string
	for _, clause := range c.Clauses {
		rows = append(rows, []string{clause.ID, c.verdict(clause.Verdict), clause.Reason, clause.Evidence})
	}
	blocks := []string{c.headline()}
	if len(rows) > 0 {
		r.Table(r.Say("Clause | Verdict | Reason | Evidence", "조항 | 판정 | 이유 | 근거"), rows)
		table := r.String()
		blocks = append(blocks, table[:len(table)-1]) // The report ends in a line break, and a block must not.
	}
	var leftOut []string
	for _, file := range c.LeftOut {
		leftOut = append(leftOut, encodePaths([]string{file.Path})+" ("+inline(file.Reason)+")")
	}
	return append(blocks,
		labelled(r.Say("Findings:", "발견 사항:"), inlineAll(c.Findings)),
		labelled(r.Say("Changed, but not read:", "변경되었으나 읽지 않은 파일:"), leftOut))
}

// summary returns the headline, and only what a reviewer must look at.
func (c *confirmation) summary() []string {
	if c == nil {
		return nil
	}
	var items []string
	for _, clause := range c.Clauses {
		if clause.Verdict != events.VerdictMet {
			items = append(items, inline(clause.ID)+" ("+c.verdict(clause.Verdict)+"): "+inline(clause.Reason))
		}
	}
	if items = append(items, inlineAll(c.Findings)...); len(items) == 0 {
		return []string{c.headline()}
	}
	return []string{c.headline(), list(items)}
}

func (c *confirmation) headline() string {
	line := c.voice.Say("Checked on %s: the change **does not fit**.", "%s 검증: 변경이 결정과 **맞지 않습니다**.", c.date)
	if c.Fits {
		line = c.voice.Say("Checked on %s: the change **fits**.", "%s 검증: 변경이 결정과 **맞습니다**.", c.date)
	}
	if len(c.Clauses) == 0 {
		return line
	}
	met := 0
	for _, clause := range c.Clauses {
		if clause.Verdict == events.VerdictMet {
			met++
		}
	}
	return line + c.voice.Say(" Clauses met: %d of %d.", " 충족한 조항: %d/%d.", met, len(c.Clauses))
}

func (c *confirmation) verdict(verdict events.Verdict) string {
	switch verdict {
	case events.VerdictMet:
		return c.voice.Say("met", "충족")
	case events.VerdictBroken:
		return c.voice.Say("broken", "위반")
	}
	return c.voice.Say("unknown", "확인 불가")
}
