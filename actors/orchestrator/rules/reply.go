package rules

import (
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/actors/internal/reply"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/projections"
	"github.com/ponder/ponder/projections/run"
)

// Submit is the host's reply to a step, or its word that the step failed. A
// reply that fails its checks is refused, and the step stays open for a better one.
type Submit struct {
	Step  string
	Reply string // JSON, which may have prose or a code fence around it
	Fail  string // the reason, in place of a reply
	// HandedOut is how many characters the host has been given since its last reply.
	// If it is nil, the step's whole prompt is counted.
	HandedOut *int
	// ExcerptsChecked says that the caller has found all of [Submit.Excerpts] in the workspace.
	// Otherwise they are recorded as unchecked.
	ExcerptsChecked bool
	// ExcerptsProblem, if set, says which of them the caller found to be false. An open step refuses such a reply.
	ExcerptsProblem string
	// Found, if it is not nil, has the lines of the workspace that the excerpts stand for. They are stored in their
	// place.
	Found []events.Excerpt
	// Seen is what the caller itself knows of a review: the runs of [Submit.Probes], and who gave it.
	Seen events.Seen
}

// Probes returns the commands with which a review backs its objections, for the caller to look up.
func (c Submit) Probes() (commands []string) {
	object, _ := reply.Extract(c.Reply) // A reply that cannot be read is refused with the reason.
	for _, probe := range gjson.GetBytes(object, "clauses.#.probe").Array() {
		commands = append(commands, strings.TrimSpace(probe.String()))
	}
	return commands
}

// Excerpts returns what the reply says that the host read, for the caller to check. The rules read no files.
func (c Submit) Excerpts() []events.Excerpt {
	looked, err := reply.Excerpts(c.Reply)
	if err != nil {
		return nil // The command will be refused with the reason.
	}
	return looked.Excerpts
}

func (c Submit) decide(s *projections.Session) (Decision, error) {
	r, step := findStep(s, normalID(c.Step))
	if step == nil {
		return Decision{}, actors.Refuse(actors.ErrNotFound,
			"session %s has no step %.40q; %s", s.ID, c.Step, whatIsOpen(s))
	}
	if c.Fail != "" && strings.Trim(c.Reply, "{} \t\r\n") != "" {
		return Decision{}, actors.Refuse(actors.ErrInvalid,
			"give %s a reply or the reason why it fails, not both", step.ID)
	}
	given, err := c.read(r, step)
	if review, ok := given.(*events.ChangeChecked); ok {
		review.Seen = c.Seen
	}
	closed := step.ClosedAt != 0
	// A repeat of a reply that was taken stays harmless, even if the files have changed since.
	if err == nil && !closed && c.ExcerptsProblem != "" && reply.MayLook(step.Task) {
		err = errors.New(c.ExcerptsProblem)
	}
	switch {
	case err != nil && !closed:
		return Decision{}, actors.Refuse(actors.ErrInvalid,
			"the reply to %s (task %s) was not taken: %v. Correct it and submit it again", step.ID, step.Task, err)
	case err == nil && closed && sameReply(given, s.Event(step.ClosedAt).Data.(events.Reply)):
		return Decision{}, nil
	case step.Failure != nil && r.Status() == run.Failed:
		return Decision{}, actors.Refuse(actors.ErrConflict, "%s has failed; resume the run to reopen it", step.ID)
	case closed:
		return Decision{}, actors.Refuse(actors.ErrConflict,
			"%s already has another reply, and the log is never rewritten: "+
				"to try this one, fork the session at event %d; %s", step.ID, step.ClosedAt-1, whatIsOpen(s))
	case r.Ended():
		return Decision{}, actors.Refuse(actors.ErrConflict, "the run of %s was cancelled", step.ID)
	}
	return closeStep(s, step, given, c.usage(s, step)), nil
}

// usage counts the characters that the step cost the host. The reply is counted without the space between its values.
func (c Submit) usage(s *projections.Session, step *run.Step) events.Usage {
	usage := events.Usage{Model: events.Host, CharactersIn: utf8.RuneCountInString(c.Fail)}
	if object, err := reply.Extract(c.Reply); err == nil && c.Fail == "" {
		usage.CharactersIn = utf8.RuneCount(pretty.Ugly(object))
	}
	if c.HandedOut != nil {
		usage.CharactersOut = *c.HandedOut
	} else {
		usage.CharactersOut = utf8.RuneCountInString(Offer(s, step).Prompt)
	}
	return usage
}

// read checks what the host gave, and returns it as an event.
func (c Submit) read(r *projections.Run, step *run.Step) (events.Reply, error) {
	if c.Fail != "" {
		return &events.StepFailed{Failure: events.Failure{Kind: events.FailureRefused, Reason: c.Fail}}, nil
	}
	if !reply.MayLook(step.Task) {
		return read(r, step, c.Reply, events.Looked{}, nil)
	}
	if lookups, _ := reply.Lookups(c.Reply); len(lookups) > 0 {
		return nil, errors.New("a host looks things up with its own tools, and passes what it found as excerpts")
	}
	looked, err := reply.Excerpts(c.Reply)
	if err != nil {
		return nil, err
	}
	if len(looked.Excerpts) > 0 && r.Started.Lookups == 0 {
		return nil, errors.New("this run has no workspace, so it takes no excerpts")
	}
	looked.Unchecked = !c.ExcerptsChecked
	if c.Found != nil {
		looked.Excerpts = c.Found
		looked.Unchecked = false
	}
	return read(r, step, c.Reply, looked, nil)
}

// read checks a reply, and adds what code works out about it. stored is nil unless this is an audit.
func read(
	r *projections.Run, step *run.Step, text string, looked events.Looked, stored events.Reply,
) (events.Reply, error) {
	protocol := protocolOf(r)
	checked, err := reply.Read(step.Task, text, protocol.Checks(r, step), looked)
	if err != nil {
		return nil, err
	}
	protocol.Annotate(r, checked, stored)
	return checked, nil
}

// closeStep puts a step's receipt on a reply, and decides to append it.
func closeStep(s *projections.Session, step *run.Step, given events.Reply, usage events.Usage) Decision {
	*given.Closes() = events.Receipt{Step: step.ID, Attempt: step.Attempt, Usage: usage}
	return Decision{Source: step.Role, Cause: s.Event(step.RequestedAt).ID, Data: given}
}

// sameReply compares what two replies say, whoever gave them and at whatever cost.
func sameReply(fresh, recorded events.Reply) bool {
	*fresh.Closes() = *recorded.Closes()
	if a, ok := fresh.(events.ThoughtMaker); ok {
		if b, ok := recorded.(events.ThoughtMaker); ok {
			*a.ThoughtIDs() = *b.ThoughtIDs()
		}
	}
	if a, ok := fresh.(events.Looker); ok {
		if b, ok := recorded.(events.Looker); ok {
			a.Looking().Unchecked = b.Looking().Unchecked
		}
	}
	if a, ok := fresh.(*events.RequestScanned); ok {
		if b, ok := recorded.(*events.RequestScanned); ok {
			a.Literal = b.Literal
		}
	}
	if a, ok := fresh.(*events.ChangeChecked); ok {
		if b, ok := recorded.(*events.ChangeChecked); ok {
			a.Seen = b.Seen
		}
	}
	return events.Equal(fresh, recorded)
}

func findStep(s *projections.Session, id string) (*projections.Run, *run.Step) {
	for _, r := range s.Runs {
		if step := r.Step(id); step != nil {
			return r, step
		}
	}
	return nil, nil
}

// whatIsOpen names the steps and questions that the session is waiting for. It ends the message of a refusal.
func whatIsOpen(s *projections.Session) string {
	var open []string
	if r := s.Last(); r != nil {
		for _, step := range r.Open() {
			open = append(open, step.ID+" ("+string(step.Role)+", "+string(step.Task)+")")
		}
		for _, q := range r.OpenQuestions() {
			open = append(open, q.ID+" (a question for the user)")
		}
	}
	if len(open) == 0 {
		return "nothing is open"
	}
	return "open now: " + strings.Join(open, ", ")
}
