package verify

import (
	"strconv"
	"strings"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections/text"
)

// This file words what a verdict rests on: quotations, runs, edits to the tests, and the judge.

// Grounds returns what a clause's verdict rests on, as a Markdown list to add to the clause's own item.
func Grounds(clause events.ClauseOutcome, v text.Voice) string {
	var items []string
	if clause.From != nil {
		items = append(items, text.Inline(WhyPicked(*clause.From, v)))
	}
	if clause.Run != nil {
		items = append(items, v.Say("Check: %s", "검사: %s", describeRun(*clause.Run, v)))
	}
	switch {
	case clause.Shown != nil:
		items = append(items, v.Say("Shown by a probe: %s", "프로브로 확인됨: %s", describeRun(*clause.Shown, v)))
	case clause.Verdict == events.VerdictBroken && clause.Basis == events.BasisReading:
		items = append(items, v.Say("Argued from reading, and not shown by a run.", "읽고 내린 판단이며, 실행으로 확인하지는 않았습니다."))
	}
	for _, quote := range clause.Quotes {
		items = append(items, quotation(quote, v))
	}
	var list string
	for _, item := range items {
		list += "\n  - " + strings.ReplaceAll(item, "\n", "\n    ")
	}
	return list
}

// describeRun says how a command ended. Unless it passed, the last lines of its output follow.
func describeRun(run events.CheckRun, v text.Voice) string {
	const shownLines = 12
	words := text.Span(run.Command) + " " + HowItEnded(run, v)
	if run.Ending == events.EndingPassed || run.Output == "" {
		return words
	}
	lines := strings.Split(run.Output, "\n")
	return words + "\n" + text.Code(strings.Join(lines[max(0, len(lines)-shownLines):], "\n"))
}

// HowItEnded returns the end of a sentence that begins with a run's command.
func HowItEnded(run events.CheckRun, v text.Voice) string {
	took := strconv.FormatFloat(float64(run.Milliseconds)/1000, 'f', -1, 64) + " s"
	switch run.Ending {
	case events.EndingPassed:
		return v.Say("passed in %s.", "통과(%s).", took)
	case events.EndingFailed:
		return v.Say("failed with exit code %d.", "실패(종료 코드 %d).", run.ExitCode)
	case events.EndingMissing:
		return v.Say("could not be started.", "실행할 수 없음.")
	case events.EndingTimedOut:
		return v.Say("timed out after %s.", "시간 초과(%s).", took)
	case events.EndingRefused:
		return v.Say("was refused.", "실행이 거부됨.")
	case events.EndingEdited:
		return v.Say("ran while the code changed.", "실행 중에 코드가 바뀜.")
	}
	return v.Say("was stopped.", "중단됨.")
}

// quotation returns a quote's place, and under that its lines as a block of code.
func quotation(quote events.Quote, v text.Voice) string {
	where := place(quote.Path, quote.Line)
	lines := quote.Text
	if quote.Removed {
		where += v.Say(", removed", ", 삭제됨")
		lines = "-" + strings.ReplaceAll(lines, "\n", "\n-")
	}
	if quote.Supplied {
		where += v.Say(" (supplied by the caller)", " (호출자가 제공)")
	}
	return v.Say("Evidence: %s", "근거: %s", strings.TrimSpace(where)) + "\n" + text.Code(lines)
}

func place(path string, line int) string {
	if line == 0 {
		return text.Inline(path)
	}
	return text.Inline(path) + ":" + strconv.Itoa(line)
}

// TestEdits returns a Markdown item for each edit to the tests, with what was made of it.
func TestEdits(edits []events.TestOutcome, v text.Voice) (items []string) {
	for _, edit := range edits {
		item := place(edit.Path, edit.Line) + ": " + TestEditName(edit.Kind, v) + ". "
		switch {
		case edit.Sound && edit.Reason == "":
			item += v.Say("That was accepted.", "수락되었습니다.")
		case edit.Sound:
			item += v.Say("Harmless: %s", "문제없음: %s", text.Inline(edit.Reason))
		case edit.Reason == "":
			item += v.Say("**Nobody has accounted for it.**", "**아무도 검토하지 않았습니다.**")
		default:
			item += v.Say("**It weakens the tests:** %s", "**테스트를 약화합니다:** %s", text.Inline(edit.Reason))
		}
		if !edit.Sound {
			item += "\n  " + strings.ReplaceAll(text.Code(edit.Text), "\n", "\n  ")
		}
		items = append(items, item)
	}
	return items
}

// TestEditName says in a few words what a kind of test edit does.
func TestEditName(kind events.TestEditKind, v text.Voice) string {
	switch kind {
	case events.TestDeleted:
		return v.Say("a test is deleted", "테스트 삭제")
	case events.TestAssertion:
		return v.Say("an assertion or its data is removed or changed", "단언문이나 그 값의 삭제 또는 변경")
	case events.TestSkipped:
		return v.Say("a test may be skipped", "테스트 건너뛰기")
	}
	return v.Say("what a check runs has changed", "검사가 실행하는 내용의 변경")
}

// WhoJudged says in a sentence whether the judge was independent.
func WhoJudged(judge events.Judge, v text.Voice) string {
	switch judge {
	case events.JudgeIndependent:
		return v.Say("The judge was independent of the author.", "작성자와 독립된 판정자가 판정했습니다.")
	case events.JudgeNone:
		return v.Say("No model judged it.", "모델은 판정하지 않았습니다.")
	}
	return v.Say("The author may have judged.", "작성자가 직접 판정했을 수 있습니다.")
}

// WhyPicked says in plain text why a change is held to a clause of another record.
func WhyPicked(from events.Origin, v text.Voice) string {
	switch from.Why {
	case events.PickedAdded:
		return v.Say("From %s, which this change adds.", "이 변경이 추가한 %s 기록의 조항입니다.", from.Record)
	case events.PickedProtected:
		return v.Say("From %s, since it protects %s.", "%s 기록의 조항이며, %s 파일을 보호합니다.", from.Record, from.Path)
	case events.PickedApplies:
		return v.Say("From %s, since it applies to %s.", "%s 기록의 조항이며, %s 파일에 적용됩니다.", from.Record, from.Path)
	}
	return v.Say("From %s, since its check bears on %s.", "%s 기록의 조항이며, 검사가 %s 파일과 관련됩니다.", from.Record, from.Path)
}

// Seals returns a Markdown item for each verdict that a record keeps.
func Seals(seals []events.RecordSeal, v text.Voice) (items []string) {
	for _, seal := range seals {
		standing := v.Say("It is **not** for this change.", "이 변경에 대한 판정이 **아닙니다**.")
		if seal.Current {
			standing = v.Say("It is still for this change.", "지금도 이 변경에 대한 판정입니다.")
		}
		items = append(items, v.Say("%s keeps the verdict “%s”, by %s. %s", "%s 기록에 “%s” 판정이 있습니다(판정자: %s). %s",
			text.Inline(seal.Record), text.Inline(string(seal.Outcome)), text.Inline(seal.Judge), standing))
	}
	return items
}

// Skipped returns the Markdown that names some files which hold nothing in force, or "" if there are none.
func Skipped(files []events.SkippedFile, v text.Voice) string {
	const most = 5
	if len(files) == 0 {
		return ""
	}
	var names []string
	for _, file := range files[:min(len(files), most)] {
		names = append(names, file.Path+" ("+file.Reason+")")
	}
	if len(files) > most {
		names = append(names,
			v.Say("and %d more, which `ponder clauses` lists", "그 밖에 %d개(`ponder clauses` 참고)", len(files)-most))
	}
	return v.Say("Skipped: %s.", "건너뜀: %s.", text.Inline(text.Join(names)))
}
