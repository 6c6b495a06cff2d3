package testkit

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ponder/ponder/actors/worker"
	"github.com/ponder/ponder/events"
)

// Answer is a thinker's reply that has a label in every field.
func Answer(label string) string {
	return JSON(events.Answer{
		Analysis: "analysis " + label, CoreInsight: "insight " + label, Summary: "summary " + label,
		SupportingPoints:   []string{"point " + label},
		Limitations:        []string{"limit " + label},
		FurtherExploration: []string{"next " + label},
	})
}

// Assessment is a questioner's reply with one score in every dimension.
func Assessment(label string, score float64) string {
	s := events.ScoreOf(score)
	return JSON(events.Assessment{
		Critique: "critique " + label, FollowUpQuestion: "follow-up " + label + "?",
		Depth: s, Coherence: s, Completeness: s, Practicality: s, Humility: s,
	})
}

// Scoring plays every role. Socratic rounds get these scores, over and over,
// and their replies are labelled with the question and the round. For think, see scan.
func Scoring(scores ...float64) Script {
	return func(_ context.Context, r worker.Request) (string, error) {
		if reply := other(r.Task, r.Turns[0]); reply != "" {
			return reply, nil
		}
		round := strings.Count(r.Turns[0], "<earlier_answer>")
		if r.Task == events.TaskRefine {
			round++
		}
		label := fmt.Sprintf("%s %d", Between(r.Turns[0], "question"), round)
		if r.Task == events.TaskScore {
			return Assessment(label, scores[round%len(scores)]), nil
		}
		return Answer(label), nil
	}
}

var (
	persona  = regexp.MustCompile(`You are the (\w+)`)
	reframed = regexp.MustCompile(`<reframing>\nPersona: (\w+)`)
)

// Persona is the role that a prompt addresses.
func Persona(prompt string) string { return persona.FindStringSubmatch(prompt)[1] }

// other replies to the tasks of think and unstuck.
func other(task events.Task, prompt string) string {
	switch task {
	case events.TaskScan:
		return scan(prompt)
	case events.TaskConclude:
		return JSON(events.Conclusion{
			ClarifiedIntent: "the intent", GoalContract: events.GoalContract{Outcome: "the outcome"},
			Assumptions: []string{"an assumption"},
			NextSteps:   []string{"a step"}, Verification: &events.Verification{Findings: []string{"a finding"}},
		})
	case events.TaskVerify, events.TaskJoin:
		return review(prompt)
	case events.TaskDraw: // Each line with "must" in it is a clause.
		drawing := events.Drawing{Clauses: []events.DrawnClause{}}
		for line := range strings.Lines(Between(prompt, "context")) {
			if line = strings.TrimSpace(line); strings.Contains(line, "must") {
				drawing.Clauses = append(drawing.Clauses,
					events.DrawnClause{Quotation: line, Text: line, Span: events.ThisTask})
			}
		}
		return JSON(drawing)
	case events.TaskJudgeStuck:
		return JSON(events.Judgement{Stuck: strings.Contains(Between(prompt, "problem"), "again"), Reason: "judged"})
	case events.TaskRoute:
		return JSON(events.Pick{Persona: "architect", Reason: "routed"})
	case events.TaskReframe:
		name := Persona(prompt)
		return JSON(events.Reframing{
			ProbeAnswers: []string{"1", "2", "3"}, Diagnosis: "diagnosis of " + name,
			NextMove: "move of " + name, DiffersBecause: "it is new",
		})
	case events.TaskSynthesise:
		seen := reframed.FindAllStringSubmatch(prompt, -1)
		first, last := events.Persona(seen[0][1]), events.Persona(seen[len(seen)-1][1])
		return JSON(events.Synthesis{
			Disagreements: []events.Disagreement{{
				Personas: []events.Persona{first, last}, Point: fmt.Sprint("a point among ", len(seen)),
			}},
			Recommended: []events.Pick{{Persona: last, Reason: "cheap"}},
		})
	}
	return ""
}

// review reads its verdicts off the change, so a test states them there: "breaks D1" breaks that clause, and
// "ignores D1" leaves it unknown. Every other clause is met, with the change's last line as evidence.
func review(prompt string) string {
	change := strings.TrimRight(Between(prompt, "change"), "+-{} \t\n")
	var reply events.Review
	for line := range strings.Lines(Between(prompt, "clauses")) {
		id := strings.TrimSuffix(strings.Fields(line)[0], ":")
		evidence := change[strings.LastIndex(change, "\n")+1:]
		check := events.ClauseCheck{ID: id, Verdict: events.VerdictMet, Evidence: evidence, Reason: "reason for " + id}
		if strings.Contains(change, "breaks "+id) {
			check.Verdict = events.VerdictBroken
		} else if strings.Contains(change, "ignores "+id) {
			check.Verdict = events.VerdictUnknown
		}
		if check.Verdict == events.VerdictUnknown || change == "" {
			check = events.ClauseCheck{ID: id, Verdict: events.VerdictUnknown, Reason: check.Reason}
		}
		reply.Clauses = append(reply.Clauses, check)
	}
	reply.TestEdits = Accounts(prompt)
	return JSON(reply)
}

var testEdit = regexp.MustCompile(`<test_edit>\n(T\d+)`)

// Accounts gives each test edit in a prompt an account. They are harmless, unless the change has the word "weakens".
func Accounts(prompt string) (accounts []events.TestAccount) {
	weakens := strings.Contains(Between(prompt, "change"), "weakens")
	for _, match := range testEdit.FindAllStringSubmatch(prompt, -1) {
		accounts = append(accounts, events.TestAccount{ID: match[1], Reason: "looked at", Weakens: weakens})
	}
	return accounts
}

// Failing fails the steps of the named personas and tasks, and leaves the rest to a script.
func Failing(script Script, names ...string) Script {
	return func(ctx context.Context, r worker.Request) (string, error) {
		if slices.Contains(names, string(r.Task)) || slices.Contains(names, Persona(r.Turns[0])) {
			return "", errors.New("down")
		}
		return script(ctx, r)
	}
}
