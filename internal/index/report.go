package index

import (
	"strings"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections/text"
	"github.com/ponder/ponder/projections/verify"
)

// Report returns a finding as a Markdown list: what was asked, chosen and turned down, and then by whom and where.
func (f Finding) Report(v text.Voice) string {
	var items []string
	add := func(english, korean, markdown string) {
		items = append(items, "- **"+v.Say(english, korean)+":** "+markdown)
	}
	if f.Withdrawn != "" {
		add("Not in force", "효력 없음", text.Inline(f.Withdrawn))
	}
	if f.Edit != nil {
		add("Edited since", "이후 수정됨", text.Inline(verify.DescribeEdit(*f.Edit, v)))
	}
	for _, earlier := range f.Earlier {
		if earlier.Text == "" {
			add("Withdrawn", "철회됨", text.Inline(earlier.Date+": "+earlier.Why))
		} else {
			add("Superseded", "대체됨", text.Inline(earlier.Date+": “"+earlier.Text+"” — "+earlier.Why))
		}
	}
	if f.Session == "" {
		add("Recorded", "기록", text.Inline(text.Clip(f.Text, 600)))
		add("Request", "요청", text.Inline(text.Clip(f.Request, 160)))
		add("In", "위치", text.Inline(strings.TrimSuffix(f.Ref+", "+f.Record+", "+f.Date, ", ")))
		return strings.Join(items, "\n")
	}
	if f.Chosen == nil {
		add("Concluded", "결론", text.Inline(text.Clip(f.Text, 600)))
	} else {
		add("Question", "질문", text.Inline(f.Question))
		add("Chosen", "선택", describe(*f.Chosen))
	}
	for _, alternative := range f.Alternatives {
		add("Turned down", "택하지 않음", describe(alternative))
	}
	if f.Request != "" && f.Request != f.Question {
		add("Request", "요청", text.Inline(text.Clip(f.Request, 160)))
	}
	day, _, _ := strings.Cut(f.Date, "T")
	add("By", "주체", f.who(v)+", "+day)
	add("In", "위치", f.where(v))
	return strings.Join(items, "\n")
}

func describe(choice events.Choice) string {
	if choice.Consequence == "" {
		return text.Inline(choice.Label)
	}
	return text.Inline(choice.Label + " (" + choice.Consequence + ")")
}

func (f Finding) who(v text.Voice) string {
	switch {
	case f.Relayed:
		return v.Say("the user, relayed by a command or a tool", "사용자(명령이나 도구로 전달)")
	case f.By == events.ByUser:
		return v.Say("the user", "사용자")
	}
	return v.Say("a model (%s)", "모델(%s)", text.Inline(f.By))
}

func (f Finding) where(v text.Voice) string {
	parts := []string{v.Say("session `%s`", "세션 `%s`", f.Session)}
	if f.Run > 0 {
		parts = append(parts, v.Say("run %d", "실행 %d", f.Run))
	}
	if f.Unfinished != "" {
		parts = append(parts, v.Say("not completed (%s)", "미완료(%s)", f.Unfinished))
	}
	if f.Clause != "" {
		parts = append(parts, f.Clause)
	}
	parts = append(parts, "`"+f.Thought+"`")
	if f.Record != "" {
		parts = append(parts, text.Inline(f.Record))
	}
	if f.Here {
		parts = append(parts, v.Say("this repository", "이 저장소"))
	} else if f.Repository != "" {
		parts = append(parts, text.Inline(f.Repository))
	}
	return strings.Join(parts, ", ")
}
