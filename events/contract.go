package events

import (
	"slices"
)

// A Repository is the project that a run was started in.
type Repository struct {
	Root   string `json:"root" jsonschema_description:"Its folder on the machine that started the run."`
	Remote string `json:"remote,omitempty" jsonschema_description:"The host and path of its origin, with no credentials."`
	Commit string `json:"commit,omitempty" jsonschema_description:"What was checked out. Absent outside git, and before the first commit."`
	Branch string `json:"branch,omitempty"`
	Folder string `json:"folder,omitempty" jsonschema_description:"The folder below the root in which the run was started."`
}

// A Clause is one thing that was agreed, and that a finished change is checked against.
type Clause struct {
	ID   string `json:"id" jsonschema_description:"D1, D2 and so on for decisions, or the name of a dimension of the goal."`
	Text string `json:"text"`
	// Boundary says that the clause is about what must stay as it is, so a change can meet it by leaving something out.
	Boundary bool     `json:"boundary,omitempty"`
	Paths    []string `json:"paths,omitempty" jsonschema_description:"Files, folders or globs that must not change."`

	Check string `json:"check,omitempty" jsonschema_description:"A command, run at the repository's root, whose exit code 0 means that the clause holds."`

	Span      Span         `json:"span,omitempty" jsonschema_description:"If it is absent, a decision lasts, and a boundary or a part of the goal does not."`
	AppliesTo []string     `json:"applies_to,omitempty" jsonschema_description:"A later change to one of these paths is held to a lasting clause."`
	Earlier   []Superseded `json:"earlier,omitempty" jsonschema_description:"What the clause said before each amendment, the oldest first."`
	From      *Origin      `json:"from,omitempty" jsonschema_description:"Set if the clause is not of the contract that was named, but of another record."`

	// The rest is set only on a decision.
	Question   string   `json:"question,omitempty"`
	Chosen     *Choice  `json:"chosen,omitempty"`
	TurnedDown []Choice `json:"turned_down,omitempty"`
	By         string   `json:"by,omitempty"`
	Channel    Channel  `json:"channel,omitempty"`
}

// A Span says for how long a clause holds.
type Span string

// The spans.
const (
	Lasting  Span = "lasting"
	ThisTask Span = "this_task"
)

// Values lists the spans.
func (Span) Values() []string { return names(Lasting, ThisTask) }

// Lasts reports whether later changes are held to the clause too.
func (c Clause) Lasts() bool {
	if c.Span != "" {
		return c.Span == Lasting
	}
	return !c.Boundary && !slices.Contains([]string{"outcome", "metric", "priority", "request", "move"}, c.ID)
}

// Superseded is the words that a clause had until it was amended.
type Superseded struct {
	Date string `json:"date"`
	Text string `json:"text"`
	Why  string `json:"why"`
}

// An Origin says which record a clause is from, and why a change is held to it.
type Origin struct {
	Record string `json:"record"`
	Why    string `json:"why,omitempty" jsonschema:"enum=added,enum=protected,enum=applies,enum=check"`
	Path   string `json:"path,omitempty" jsonschema_description:"A changed file that the clause bears on."`
}

// The reasons of an [Origin].
const (
	PickedAdded     = "added" // The change adds the record.
	PickedProtected = "protected"
	PickedApplies   = "applies"
	PickedCheck     = "check"
)

// OwnClauses returns those of some clauses that are of the contract itself, and of no other record.
func OwnClauses(clauses []Clause) []Clause {
	return slices.DeleteFunc(slices.Clone(clauses), func(clause Clause) bool { return clause.From != nil })
}

// ChecksOf returns the checks of some clauses, each once.
func ChecksOf(clauses []Clause) (commands []string) {
	for _, clause := range clauses {
		if clause.Check != "" && !slices.Contains(commands, clause.Check) {
			commands = append(commands, clause.Check)
		}
	}
	return commands
}

// A RecordedClause is a clause of a decision record in the workspace, as a scan is shown it.
type RecordedClause struct {
	Ref  string `json:"ref" jsonschema_description:"The record's number and the clause's id, such as 0003/D1."`
	Path string `json:"path"`
	Text string `json:"text"`
}
