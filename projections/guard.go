package projections

import (
	"errors"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections/run"
	"github.com/ponder/ponder/projections/text"
)

// GuardState is a guard run as its events have left it.
type GuardState struct {
	*run.State
	// Expired says that an unused approval is too old to use. No event sets it: a reader with a clock does, on a state
	// of its own.
	Expired  bool
	released bool
}

// HasUnusedApproval reports whether the user has approved the command, and it has not gone through.
func (s *GuardState) HasUnusedApproval() bool {
	return s.Result != nil && s.Result.Guard.Outcome == events.GuardApproved && !s.released
}

func newGuardState(_ *Session, r *run.State) (Protocol, error) {
	if r.Started.Guard == nil {
		return nil, errors.New("a guard run starts without its settings")
	}
	return &GuardState{State: r}, nil
}

// Evolve applies an event. The caller must first apply it to the embedded [run.State].
func (s *GuardState) Evolve(e events.Event) error {
	switch data := e.Data.(type) {
	case *events.RunCompleted:
		if data.Guard == nil {
			return errors.New("it has no result")
		}
	case *events.CommandReleased:
		s.released = true
	}
	return nil
}

// Narrate returns the lines of narration for one of the run's events.
func (s *GuardState) Narrate(e events.Event, v text.Voice) []string {
	switch e.Data.(type) {
	case *events.RunStarted:
		return []string{v.Say("[Gate] %s wants to run: %s", "[Gate] %s의 실행 요청: %s",
			text.Line(s.Started.Guard.Host), text.Clip(s.Started.Input, 200))}
	case *events.CommandReleased:
		return []string{v.Say("[Gate] the command went through", "[Gate] 명령이 통과했습니다")}
	}
	return s.State.Narrate(e, v)
}

// Report returns the run as Markdown.
func (s *GuardState) Report(v text.Voice) string {
	r := &text.Report{Voice: v}
	r.Heading(1, "Command Gate", "명령 Gate")
	r.Add(s.Notice(v))
	if s.Result != nil {
		r.Add("> " + s.outcome(v))
	}
	r.Add(r.Say("**Command:** %s", "**명령:** %s", text.Inline(s.Started.Input)))
	r.Add(r.Say("**Folder:** %s", "**폴더:** %s", text.Inline(s.Started.Guard.Folder)))
	r.Add("---")
	var reasons []string
	for _, risk := range s.Started.Guard.Risks {
		reasons = append(reasons, risk.Reason+" ("+risk.Rule+")")
	}
	r.TextList(reasons)
	return r.String()
}

func (s *GuardState) outcome(v text.Voice) string {
	switch outcome := s.Result.Guard.Outcome; {
	case outcome == events.GuardRefused:
		return v.Say("**Not approved.** The command was not let through.", "**승인되지 않았습니다.** 명령을 통과시키지 않았습니다.")
	case outcome == events.GuardApproved && s.released:
		return v.Say("**Approved by the user,** and let through once.", "**사용자가 승인했고,** 한 번 통과시켰습니다.")
	case s.Expired:
		return v.Say("**The approval has expired** unused. If the agent tries again, you are asked again.",
			"**승인이 쓰이지 않고 만료되었습니다.** 에이전트가 다시 시도하면 다시 묻습니다.")
	case outcome == events.GuardApproved:
		return v.Say("**Approved by the user.** The agent may run it once, in this folder.",
			"**사용자가 승인했습니다.** 에이전트가 이 폴더에서 한 번 실행할 수 있습니다.")
	case s.released:
		return v.Say("**The host asked, and then ran it.** Ponder did not see who approved.",
			"**호스트가 물은 뒤 실행했습니다.** 누가 승인했는지는 Ponder가 보지 못했습니다.")
	}
	return v.Say("**Left to the host to ask.** It has not said that the command ran.",
		"**호스트가 묻도록 넘겼습니다.** 실행했다는 알림은 없습니다.")
}
