package httpapi

import (
	"context"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/events/eventlog"
	"github.com/ponder/ponder/internal/store"
)

type streamQuery struct {
	Session string  `json:"session,omitempty"`
	Type    string  `json:"type,omitempty" jsonschema_description:"A prefix of the CloudEvents type."`
	After   *uint64 `json:"after,omitempty" jsonschema:"minimum=0" jsonschema_description:"For a client that cannot set Last-Event-ID."`
}

const heartbeat = 15 * time.Second

// stream sends server-sent events. The next is read from the log only when the
// last is written, so a stalled client costs one batch of memory until it is dropped.
func (a *api) stream(w http.ResponseWriter, r *http.Request) error {
	to, err := query[streamQuery](r)
	if err != nil {
		return err
	}
	if id := r.Header.Get("Last-Event-ID"); id != "" {
		position, err := strconv.ParseUint(id, 10, 63)
		if err != nil {
			return actors.Refuse(actors.ErrInvalid, "Last-Event-ID must be a position: a whole number from 0")
		}
		to.After = &position
	}
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	defer context.AfterFunc(a.closing, cancel)()
	subscription := store.Subscription{Session: to.Session, Type: to.Type, After: to.After}
	stored, from, err := a.Service.Subscribe(ctx, subscription)
	if err != nil {
		return err
	}
	messages := make(chan string)
	go func() {
		defer close(messages)
		for record, err := range stored {
			message := fmt.Sprintf("id: %d\ndata: %s\n\n", record.Position, record.Raw)
			if eventlog.Damaged(err) {
				message = fmt.Sprintf("event: damage\ndata: %q\n\n", err.Error())
			} else if err != nil {
				return // the client will come back, perhaps to another node
			}
			select {
			case messages <- message:
			case <-ctx.Done():
			}
		}
	}()
	w.Header().Set("Content-Type", "text/event-stream")
	control := http.NewResponseController(w)
	_ = control.SetReadDeadline(time.Time{})
	// The first id lets a client that is cut off before any event go on from where it began.
	message := fmt.Sprintf("retry: 1000\nid: %d\n\n", from)
	for open := true; open; {
		_ = control.SetWriteDeadline(time.Now().Add(writeTimeout))
		if _, err := fmt.Fprint(w, message); err != nil || control.Flush() != nil {
			break
		}
		select {
		case message, open = <-messages:
		case <-time.After(heartbeat):
			message = ":\n\n"
		}
		if has, _ := a.rightOfRequest(r); has == none { // The page's reader may have signed out since.
			break
		}
	}
	return nil
}
