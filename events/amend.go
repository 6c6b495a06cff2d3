package events

// AmendSettings propose to change or withdraw one clause of a contract. The reason is the run's input.
type AmendSettings struct {
	Run    int    `json:"run,omitempty" jsonschema_description:"The run of this session that made the contract."`
	Record string `json:"record,omitempty" jsonschema_description:"The file that has the clause."`
	Was    Clause `json:"was"`
	// Now is nil if the clause is to be withdrawn.
	Now *Clause `json:"now,omitempty"`
	// AcceptedVia is set if the request itself is the user's word. Otherwise the user is asked.
	AcceptedVia Channel `json:"accepted_via,omitempty"`
}

// AmendResult says whether the clause was amended.
type AmendResult struct {
	Amended bool    `json:"amended"`
	Channel Channel `json:"channel"`
}
