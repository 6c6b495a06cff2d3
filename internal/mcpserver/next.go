package mcpserver

import (
	"cmp"
	"fmt"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/service"
	"github.com/ponder/ponder/projections/run"
)

// narrate returns the sentence that has the host show the narration. A brief result has none while it waits.
func (c call) narrate() string {
	if c.Brief {
		return ""
	}
	return "Show the user the narration. "
}

// rejectedFirst returns a sentence about the parts of a batch that were not taken, or "" if all were.
func (c call) rejectedFirst() string {
	if len(c.rejected) == 0 {
		return ""
	}
	return "Correct what `rejected` names, and submit it again; the rest was taken. "
}

// next returns the instruction that tells the host what to do now.
// With offerForm, it tells the host to ask for a form in place of asking an open question itself.
func (c call) next(s service.Status, offerForm bool) string {
	session := fmt.Sprintf(`"session":%q`, s.Session)
	switch s.Awaits() {
	case service.AwaitsResume:
		return "Tell the user that the run stopped, and why. To resume it, call submit {" + session + "}."
	case service.AwaitsModel:
		return "Show the user the narration. A model is working: " + waitInstruction(s)
	case service.AwaitsReply:
		return c.narrate() + "Answer each step's prompt, each in a fresh context if you can, " +
			fmt.Sprintf(`and call submit {%s,"step":%q,"reply":{…}} for it.`, session, s.Steps[0].ID)
	case service.AwaitsAnswer:
		return c.nextForQuestion(s, offerForm)
	case service.AwaitsChange:
		return c.nextForChange(s)
	case service.AwaitsFix:
		return c.nextForFix(s)
	case service.AwaitsChoice:
		return "Show the user the report, and let them decide. " +
			"If they pick a move, call submit {" + session + `,"choose":"PERSONA"}.`
	}
	switch {
	case s.Protocol == events.Guard && s.Status == run.Completed && !s.Halted():
		return "You may run exactly that command again, once."
	case s.Protocol == events.Guard:
		return "Do not run the command, or another that does the same."
	case s.Protocol == events.Amend && s.Halted():
		return "The user has kept the clause. Meet it, or tell them that you cannot, and stop."
	case s.Protocol == events.Amend && s.Status == run.Completed:
		return "Work to the clauses as they are now, and verify again."
	case s.Protocol == events.Adopt && s.Halted():
		return "Show the user the report. Nothing was verified."
	case s.AwaitsRecord():
		return fmt.Sprintf(`Show the user the report. A clause lasts, so call record {"session":%q}.`,
			cmp.Or(s.Verify.Session, s.Session))
	case s.Halted():
		return "Show the user the report. proceed is false: do not carry the request out."
	case s.Status == run.Idle:
		return "This session has no run. Call start to begin one."
	}
	return "Show the user the report. The run has ended."
}

func (c call) nextForQuestion(s service.Status, offerForm bool) string {
	const tool = "Use your own question tool if you have one (AskUserQuestion in Claude Code). "
	ask := c.narrate() + "Put the question to the user, with its evidence and options, and wait. " + tool +
		"Never answer it yourself. "
	submit := fmt.Sprintf(`submit {"session":%q,"question":%q`, s.Session, s.Question.ID)
	switch {
	case c.formOpen(s) != nil:
		return "The user has the question open in a form. Do not answer it yourself: " + waitInstruction(s)
	case offerForm:
		return c.narrate() + "Call " + submit + "} to put the question to the user in a form. Never answer it yourself."
	case s.Strict:
		return ask + "You cannot pass on an approval of this Gate: " +
			"they must run `ponder resume " + s.Session + "` in a terminal. Then " + waitInstruction(s)
	case len(s.Questions) > 1:
		return c.narrate() + "Put the questions to the user together, with their options, and wait. " + tool +
			"Never answer them yourself. Then call " +
			fmt.Sprintf(`submit {"session":%q,"answers":[{"question":%q,"option":"ID"},…]}`, s.Session, s.Question.ID) +
			`; their own words go in "text".`
	case s.Protocol == events.Verify:
		return ask + "Then call " + submit + `,"option":"ID"}.`
	case s.Question.Kind.Guards():
		return ask + "Then call " + submit + `,"option":"ID"}. Anything but the option approve halts the run.`
	}
	return ask + "Then call " + submit + `,"option":"ID"}, or give their own words as "text".`
}

// nextForChange says how to prove the change that has just been agreed.
func (c call) nextForChange(s service.Status) string {
	next := "Show the user the report, and work to it. When done, "
	if lines := s.WitnessLines(c.Ponder); lines != "" {
		next += "run " + lines + " at the repository's root. Then "
	}
	return next + fmt.Sprintf(`call start {"protocol":"verify","session":%q}.`, s.Session)
}

// nextForFix says what does not fit, and how to verify again.
func (c call) nextForFix(s service.Status) string {
	const show = "Show the user the report. Next, "
	if s.Verify == nil {
		again := fmt.Sprintf(`start think with {"session":%q} and the new result.`, s.Session)
		return show + s.HowToFix("", service.Advice{Again: again})
	}
	again := fmt.Sprintf(`"session":%q,"run":%d`, cmp.Or(s.Verify.Session, s.Session), s.Verify.Run)
	if s.Verify.Run == 0 && s.Verify.InForce {
		again = fmt.Sprintf(`"session":%q`, s.Session)
	} else if s.Verify.Run == 0 {
		again = fmt.Sprintf(`"record":%q`, s.Verify.Record)
	}
	amend := `call start {"protocol":"amend",` + again + `,"clause":"ID","why":"…"}, which asks the user.`
	if s.Verify.NamedBase {
		again += fmt.Sprintf(`,"base":%q`, cmp.Or(s.Verify.Ref, s.Verify.Base))
	} else if s.Verify.Base == "" {
		again += `,"result":"THE NEW DIFF"`
	}
	again = `call start {"protocol":"verify",` + again + "}."
	advice := service.Advice{Again: again, Ponder: c.Ponder, Accept: "the next start asks them", Amend: amend}
	return show + s.HowToFix("", advice)
}

// waitInstruction tells the host how to wait for the events that follow a status.
func waitInstruction(s service.Status) string {
	return fmt.Sprintf(`call status {"session":%q,"after":%d}.`, s.Session, s.Sequence)
}
