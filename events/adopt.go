package events

// AdoptSettings describe some prose from which clauses are to be drawn. The prose is the run's one document.
type AdoptSettings struct {
	// Plan says that the user has just approved it as a plan. They are not asked again, and the work starts here.
	Plan  bool        `json:"plan,omitempty"`
	Dirty []FileState `json:"dirty,omitempty" jsonschema_description:"The files that differed from the last commit when the plan was approved."`
}

// A DrawnClause is one demand that some prose makes.
type DrawnClause struct {
	Quotation      string   `json:"quotation" jsonschema:"maxLength=400"`
	Text           string   `json:"text" jsonschema:"maxLength=400"`
	Boundary       bool     `json:"boundary,omitempty"`
	ProtectedPaths []string `json:"protected_paths,omitempty" jsonschema:"maxItems=20"`
	Span           Span     `json:"span"`
}

// A Drawing is the thinker's reply to the task draw.
type Drawing struct {
	Clauses []DrawnClause `json:"clauses" jsonschema:"maxItems=40"`
}

// ClausesDrawn is the clauses that the thinker has found in some prose.
type ClausesDrawn struct {
	Receipt
	Drawing
}

func (*ClausesDrawn) EventType() string { return "ponder.clauses.drawn.v1" }

// AdoptResult says whether the prose has become a contract.
type AdoptResult struct {
	Adopted bool     `json:"adopted"`
	Clauses []Clause `json:"clauses"`
}
