package mcpserver

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ponder/ponder/actors/orchestrator/rules"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/service"
	"github.com/ponder/ponder/projections"
	"github.com/ponder/ponder/projections/run"
)

// briefSteps are the open steps. What the new ones among them share is given once, beside them.
type briefSteps struct {
	Steps       []service.Step `json:"steps,omitempty"`
	Instruction string         `json:"instruction,omitempty"`
	// Given names the material that the caller has already, and Material is the rest.
	Given    []string        `json:"given,omitempty"`
	Material string          `json:"material,omitempty"`
	Schema   json.RawMessage `json:"schema,omitempty"`
}

// maxMaterialBytes keeps a result below the size at which agent hosts cut it.
const maxMaterialBytes = 28 << 10

// shorten returns the open steps, without what the ledger says that the caller has.
func shorten(state *projections.Session, open []service.Step, l *ledger) briefSteps {
	var b briefSteps
	var fresh []*run.Step
	for _, step := range open {
		b.Steps = append(b.Steps, service.Step{ID: step.ID, Role: step.Role, Task: step.Task})
		isNew := l.firstTime(step.ID)
		if whole := state.Last().Step(step.ID); whole != nil && isNew {
			fresh = append(fresh, whole)
		}
	}
	if len(fresh) == 0 {
		return b
	}
	if unsuppliedBytes(state, fresh, l) > maxMaterialBytes {
		return b // The caller fetches each step by itself.
	}
	first := fresh[0]
	offer := rules.Offer(state, first)
	shared := sharedEnding(fresh)
	b.Instruction = unsent(shared+lookupNote(offer.Lookups), first.ID, l)
	b.Schema = lean(offer.Schema)
	if earlier := l.send(string(b.Schema), first.ID); earlier != "" {
		b.Schema = nil
		b.Given = append(b.Given, "schema: as for "+earlier)
	}
	for _, step := range fresh {
		own := strings.TrimSuffix(step.Instruction, shared)
		for _, input := range step.Inputs {
			lacksInput := func(s *run.Step) bool { return !slices.Contains(s.Inputs, input) }
			if slices.ContainsFunc(fresh, lacksInput) {
				own += rules.Material(state, step, input)
			} else if step == first {
				b.addMaterial(state, step, input, l)
			}
		}
		i := slices.IndexFunc(b.Steps, func(s service.Step) bool { return s.ID == step.ID })
		b.Steps[i].Prompt = strings.TrimSpace(own)
	}
	b.Material = strings.TrimSpace(b.Material)
	return b
}

// sharedEnding returns the paragraphs with which the instructions of all the steps end.
func sharedEnding(steps []*run.Step) string {
	ending := steps[0].Instruction
	lacksEnding := func(step *run.Step) bool { return !strings.HasSuffix(step.Instruction, ending) }
	for slices.ContainsFunc(steps, lacksEnding) {
		_, ending, _ = strings.Cut(ending, "\n\n")
	}
	return ending
}

// unsent returns the lines of an instruction that the caller has not had. It refers to the rest.
func unsent(instruction, step string, l *ledger) string {
	var lines []string
	for line := range strings.Lines(instruction) {
		if earlier := l.send(line, step); earlier == "" || earlier == step || line == "\n" {
			lines = append(lines, line)
		}
	}
	news := strings.TrimSpace(strings.Join(lines, ""))
	opening, _, _ := strings.Cut(instruction, "\n")
	if earlier := l.has[opening+"\n"]; earlier != step && earlier != "" {
		return strings.TrimSpace("As for " + earlier + ". " + news)
	}
	return news
}

func lookupNote(lookups int) string {
	if lookups == 0 {
		return ""
	}
	return fmt.Sprintf("If the project's files could settle a point, read up to %d with your own tools and pass what "+
		"you rely on as `excerpts`: no credentials, nothing that git ignores.\n", lookups)
}

var openingTag = regexp.MustCompile(`^\n<(\w+)>`)

// addMaterial adds one input of a step: by name if the caller has it, and otherwise whole.
func (b *briefSteps) addMaterial(state *projections.Session, step *run.Step, input events.Input, l *ledger) {
	material := rules.Material(state, step, input)
	if material == "" {
		return
	}
	source := suppliedAs(state, input, l)
	if source == "" {
		earlier := l.send(material, step.ID)
		if earlier == "" {
			b.Material += material
			return
		}
		source = "as for " + earlier
	}
	tag := openingTag.FindStringSubmatch(material)[1]
	if last := len(b.Given) - 1; last >= 0 && strings.HasPrefix(b.Given[last], tag+": ") {
		b.Given[last] += ", " + strings.TrimPrefix(source, "from your ")
	} else {
		b.Given = append(b.Given, tag+": "+source)
	}
}

// suppliedAs says where the caller has an input without its being sent as material. It returns "" if nowhere.
func suppliedAs(state *projections.Session, input events.Input, l *ledger) string {
	var name string
	switch data := state.Event(input.Event).Data.(type) {
	case *events.RunStarted:
		if data.Verify != nil && (input.Part == events.PartInput || input.Part == events.PartClauses) {
			return "in this result"
		}
		if input.Event == l.run && l.supplied[string(input.Part)] {
			return "from your start"
		}
	case events.Reply:
		name = data.Closes().Step
	case *events.QuestionAnswered:
		name = data.Question
	}
	if l.supplied[name] {
		return "from your " + name
	}
	return ""
}

// unsuppliedBytes adds up the steps' different inputs, but for those that the caller supplied.
func unsuppliedBytes(state *projections.Session, steps []*run.Step, l *ledger) (bytes int) {
	counted := map[events.Input]bool{}
	for _, step := range steps {
		for _, input := range step.Inputs {
			// A part is sent even if the caller supplied the whole change, since it cannot know the cuts.
			isPart := input.Part == events.PartChange && len(steps) > 1
			if !counted[input] && (isPart || suppliedAs(state, input, l) == "") {
				bytes += len(rules.Material(state, step, input))
			}
			counted[input] = true
		}
	}
	return bytes
}

var unneeded = regexp.MustCompile(`,"minLength":1\b|,"maxLength":\d{4,}|,"description":"(?:[^"\\]|\\.)*"`)

// lean drops from a schema what the instruction says anyway.
func lean(schema json.RawMessage) json.RawMessage { return unneeded.ReplaceAll(schema, nil) }

// howToReply returns the next call for open steps. The first time in a run, it also explains the brief form.
func (b briefSteps) howToReply(session string, firstTime bool) string {
	call := fmt.Sprintf(`submit {"session":%q,"step":%q,"reply":{…}}`, session, b.Steps[0].ID)
	if len(b.Steps) > 1 {
		call = fmt.Sprintf(`submit {"session":%q,"replies":[{"step":%q,"reply":{…}},…]}`, session, b.Steps[0].ID)
	}
	hasOnlyIDs := b.Instruction == "" && b.Schema == nil && b.Given == nil
	switch {
	case hasOnlyIDs:
		return `Answer each step (status with "step" gives one whole), and call ` + call + "."
	case !firstTime:
		return "Answer each step, and call " + call + "."
	}
	return "Answer each step from its prompt, the instruction, the material and `given`. Call " + call +
		`. Better, give a step to a fresh sub-agent: it calls status with "step", then submit with "ack":true; ` +
		"then you call status."
}

// wholeStep returns one open step with all that it needs. Its schema is in its own field, and not in its prompt too.
func wholeStep(state *projections.Session, step *run.Step) service.Step {
	offer := rules.Offer(state, step)
	prompt := step.Instruction + lookupNote(offer.Lookups)
	for _, input := range step.Inputs {
		prompt += rules.Material(state, step, input)
	}
	return service.Step{ID: step.ID, Role: step.Role, Task: step.Task, Prompt: prompt, Schema: offer.Schema}
}
