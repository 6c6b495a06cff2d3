package contract

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/lazy"
	"github.com/ponder/ponder/projections"
	"github.com/ponder/ponder/projections/adopt"
	"github.com/ponder/ponder/projections/socratic"
	"github.com/ponder/ponder/projections/text"
	"github.com/ponder/ponder/projections/think"
	"github.com/ponder/ponder/projections/unstuck"
	"github.com/ponder/ponder/projections/verify"
)

// The statuses that Ponder writes.
const (
	accepted = "accepted"
	proposed = "proposed" // no person has agreed to it
	rejected = "rejected"
)

// A Draft is the record of a run, ready to print or to save.
type Draft struct {
	Record

	voice text.Voice
	// The rest is Markdown: blocks for the first three, and list items for the others.
	context, options, outcome        []string
	consequences, risks, assumptions []string
	openPoints, nextSteps            []string
	confirmation                     *confirmation // nil if nothing has been verified
	editsAccepted                    bool
	edits                            string // how the clauses differ from those that were agreed
}

// New returns the record of a session's run. Run 0 means the latest completed run that is no verification.
// An empty language means the run's own.
func New(session *projections.Session, number int, language events.Language) (*Draft, error) {
	r, err := pickRun(session, number)
	if err != nil {
		return nil, err
	}
	d := &Draft{
		Record: Record{
			Title:    titleOf(r.Started.Input),
			Request:  r.Started.Input,
			Status:   accepted,
			Session:  session.ID,
			Run:      r.Started.Run,
			Language: events.Language(r.Voice(language)),
			Date:     day(session.Event(r.CompletedAt).Time),
		},
		voice: r.Voice(language),
	}
	if r.Started.Repository != nil {
		d.Commit = r.Started.Repository.Commit
		d.Folder = r.Started.Repository.Folder
	}
	switch state := r.Protocol.(type) {
	case *think.State:
		d.Title = titleOfDecision(state)
		d.fillFromThink(state)
		d.confirmation = checkOfResult(session, d.Run, d.voice)
	case *adopt.State:
		d.fillFromAdopt(state)
	case *socratic.State:
		d.fillFromSocratic(state)
	case *unstuck.State:
		d.fillFromUnstuck(state)
	default:
		return nil, invalid("run %d is a %s run, which has no record", d.Run, r.Started.Protocol)
	}
	return d, nil
}

// Update makes the draft show a contract as it stands: its clauses in force, their edits and its latest verdict.
func (d *Draft) Update(standing *Standing) {
	d.Clauses = standing.Clauses
	d.editsAccepted = standing.EditsAcceptedVia != ""
	d.edits = verify.Edits(standing.Edits, standing.EditsAcceptedVia, d.voice)
	isOwn := func(edit events.ClauseEdit) bool { return edit.Record == "" }
	if slices.ContainsFunc(standing.Edits, isOwn) { // The story of a choice that no longer stands would mislead.
		d.options = nil
		d.consequences = nil
		d.outcome = nil
		d.addDecisions()
		d.outcome = append([]string{d.edits}, d.outcome...)
	}
	if verified := standing.Verified; verified != nil {
		d.Clauses = withEvidencePaths(d.Clauses, verified.Verdict())
		d.confirmation = &confirmation{verified: verified, date: day(verified.Completion.Time), voice: d.voice}
	}
}

// withEvidencePaths makes each lasting clause that applies to no path yet apply to the files that proved it.
func withEvidencePaths(clauses []events.Clause, verdict *events.VerifyResult) []events.Clause {
	clauses = slices.Clone(clauses)
	for i, clause := range clauses {
		at := slices.IndexFunc(verdict.Clauses, func(o events.ClauseOutcome) bool { return o.ID == clause.ID })
		if verdict.Stale != "" || !clause.Lasts() || len(clause.AppliesTo) > 0 || at < 0 {
			continue
		}
		for _, quote := range verdict.Clauses[at].Quotes {
			isProof := verdict.Clauses[at].Verdict == events.VerdictMet && quote.Path != "" && !quote.Supplied
			if isProof && !slices.Contains(clauses[i].AppliesTo, quote.Path) {
				clauses[i].AppliesTo = append(clauses[i].AppliesTo, quote.Path)
			}
		}
	}
	return clauses
}

func day(t time.Time) string { return t.UTC().Format(time.DateOnly) }

func pickRun(session *projections.Session, number int) (*projections.Run, error) {
	if number == 0 {
		for _, r := range slices.Backward(session.Runs) {
			if r.Result != nil && !isVerification(r.Started) && r.Started.Amend == nil {
				return r, nil
			}
		}
		return nil, actors.Refuse(actors.ErrConflict,
			"session %[1]s has no completed think, socratic or unstuck run to record; see `ponder status %[1]s`",
			session.ID)
	}
	if number < 0 || number > len(session.Runs) {
		return nil, invalid("session %s has no run %d; it has %d in all", session.ID, number, len(session.Runs))
	}
	r := session.Runs[number-1]
	switch {
	case checkedRun(r.Started) != 0:
		return nil, invalid("run %d is a verification; record what it checks with --run %d",
			number, checkedRun(r.Started))
	case r.Result == nil:
		return nil, actors.Refuse(actors.ErrConflict,
			"run %d is %s, and only a completed run has a record", number, r.Status())
	}
	return r, nil
}

func isVerification(started *events.RunStarted) bool {
	return started.Verify != nil || checkedRun(started) != 0
}

// checkedRun returns the earlier run that a run verifies, or 0.
func checkedRun(started *events.RunStarted) int {
	switch {
	case started.Verify != nil:
		return started.Verify.Run
	case started.Think != nil:
		return started.Think.Verifies
	}
	return 0
}

// Markdown returns the record as it is saved. A section that would be empty is left out.
func (d *Draft) Markdown() string {
	r := &text.Report{Voice: d.voice}
	r.Add("# " + headingText(d.Title))
	addSection(r, contextHeading, append([]string{"> " + encode(d.Request, "> ")}, d.context...)...)
	addSection(r, optionsHeading, d.options...)
	addSection(r, outcomeHeading, d.outcome...)
	if len(d.consequences) > 0 {
		r.Heading(3, "Consequences", "결과와 영향")
		r.List(d.consequences)
	}
	addSection(r, clausesHeading, clauseList(d.Clauses, d.voice))
	addSection(r, risksHeading, list(d.risks))
	addSection(r, assumptionsHeading, list(d.assumptions))
	addSection(r, openHeading, list(d.openPoints))
	addSection(r, confirmationHeading, d.confirmation.blocks()...)
	addSection(r, moreHeading, labelled(r.Say("Next steps:", "다음 단계:"), d.nextSteps), d.provenance())

	front := "---\nstatus: " + d.Status + "\ndate: " + d.Date + "\n"
	if d.Commit != "" {
		front += "commit: " + yamlString(d.Commit) + "\n"
	}
	if d.Folder != "" {
		front += "folder: " + yamlString(d.Folder) + "\n"
	}
	front += "session: " + yamlString(d.Session) + "\nrun: " + strconv.Itoa(d.Run) + "\n"
	front += fingerprintLine(d.Clauses) + d.confirmation.sealLine()
	rest := "---\n\n" + r.String()
	return front + "checksum: " + checksum(front+rest) + "\n" + rest
}

// PullRequest returns a short description of the change for a pull request.
func (d *Draft) PullRequest() string {
	r := &text.Report{Voice: d.voice}
	r.Add("## " + headingText(d.Title))
	r.Add(d.edits)
	if request := text.Clip(d.Request, 400); !strings.EqualFold(strings.TrimSuffix(request, "."), d.Title) {
		r.Add("> " + text.Inline(request))
	}
	if d.Status != accepted {
		r.Add(d.outcome[0])
	}
	part := func(h heading, blocks ...string) {
		if body := strings.Join(blocks, "\n\n"); body != "" {
			r.Heading(3, h.english, h.korean)
			r.Add(body)
		}
	}
	if onlyRequest := len(d.Clauses) == 1 && d.Clauses[0].Text == d.Request; !onlyRequest {
		part(clausesHeading, clauseList(d.Clauses, d.voice))
	}
	part(risksHeading, list(d.risks))
	part(assumptionsHeading, list(d.assumptions))
	part(openHeading, list(d.openPoints))
	part(confirmationHeading, d.confirmation.summary()...)
	return r.String()
}

// command returns the command that makes this record.
func (d *Draft) command() string { return fmt.Sprintf("`ponder record %s --run %d`", d.Session, d.Run) }

func (d *Draft) provenance() string {
	line := d.voice.Say("Made with %s.", "%s 명령으로 만들었습니다.", d.command())
	if len(d.Clauses) == 0 || d.Status == rejected {
		return line
	}
	return line + d.voice.Say(
		" `ponder verify` checks a change against the clauses in this file, and `ponder amend` changes one.",
		" `ponder verify`는 이 파일의 조항을 기준으로 변경을 검증합니다. 조항은 `ponder amend`로 바꿉니다.")
}

func addSection(r *text.Report, h heading, blocks ...string) {
	if strings.Join(blocks, "") == "" {
		return
	}
	r.Heading(2, h.english, h.korean)
	for _, block := range blocks {
		r.Add(block)
	}
}

// headingText escapes a last "#" too, which Markdown would take for the end of the heading.
func headingText(s string) string {
	if rest, found := strings.CutSuffix(encode(text.Line(s), ""), "#"); found {
		return strings.TrimSuffix(rest, `\`) + entity('#')
	}
	return encode(text.Line(s), "")
}

// list returns Markdown items as a list, or "" if there are none.
func list(items []string) string {
	if len(items) == 0 {
		return ""
	}
	return "- " + strings.Join(items, "\n- ")
}

// labelled returns a list under a line that introduces it, or "" if there are no items.
func labelled(label string, items []string) string {
	if len(items) == 0 {
		return ""
	}
	return label + "\n\n" + list(items)
}

// inline returns a user's or a model's words as one line of Markdown, which no reader can take for a clause.
func inline(s string) string {
	line := encode(text.Line(s), "")
	if hasID(line) || isDetail(line) {
		first, size := utf8.DecodeRuneInString(line)
		return entity(first) + line[size:]
	}
	return line
}

// inlineAll is [inline] for each text that is not blank.
func inlineAll(texts []string) []string {
	var items []string
	for _, s := range texts {
		if s = inline(s); s != "" {
			items = append(items, s)
		}
	}
	return items
}

var plainYAML = lazy.Regexp(`^[a-z\d]{12,}$`)

// yamlString quotes a value unless every YAML reader takes it for a string as it is.
func yamlString(s string) string {
	if _, err := strconv.ParseFloat(s, 64); err != nil && plainYAML().MatchString(s) {
		return s
	}
	return strconv.Quote(s)
}

func checksum(content string) string {
	return fmt.Sprintf("sha256-%.8x", sha256.Sum256([]byte(strings.TrimSpace(content))))
}
