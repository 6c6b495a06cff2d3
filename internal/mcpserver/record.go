package mcpserver

import "context"

// A note is the reply of a call that has started no run.
type note struct {
	Next   string `json:"next"`
	Report string `json:"report"`
}

type recordArguments struct {
	inSession
	Workspace string `json:"workspace,omitempty"`
}

func (s *server) addRecord() {
	addTool(s, "record", appendsOnce, record,
		"Save a session's contract and verdict in the repository, as a decision record.")
}

func record(ctx context.Context, c call, a recordArguments) (any, error) {
	session, err := c.session(ctx, a.Session, false)
	if err != nil {
		return nil, err
	}
	path, saved, err := c.service.WriteRecord(ctx, session, a.Workspace)
	return note{Next: "Commit it with the change.", Report: path + ": " + string(saved)}, err
}
