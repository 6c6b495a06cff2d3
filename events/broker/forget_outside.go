package broker

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/ponder/ponder/events"
)

// An outside server's files are out of reach, the log's stream denies deletion, and a cluster keeps a second copy of
// recent events in its Raft log. Deleting the whole stream removes all of that, so the stream is replaced:
//
//  1. The log is paused: it moves to a subject that nobody writes to. Appends wait and are tried again.
//  2. It is copied to a second stream, with the sessions erased. The copy is checked, and marked as complete.
//  3. The log is deleted, and restored from the copy. The copy's subject overlaps the log's usual one, so the server
//     refuses any node that tries to make an empty log meanwhile.
//  4. The copy is deleted, and the log takes appends again.
//
// At every moment the servers hold one whole stream. After a crash, settleCopy goes back or on, by the mark.

const (
	copySuffix      = "_COPY"
	copyStream      = events.LogStream + copySuffix
	completeMark    = "ponder.complete"
	operatorSubject = "ponder.operator" // An operator's connection listens here, so that a second one can tell.
)

// No session has these subjects, because ids are in lower case.
var (
	pausedSubjects = []string{events.LogSubject("PAUSED")}
	copySubjects   = []string{events.LogSubject("COPY")}
)

var errBeingReplaced = fmt.Errorf("%w: `ponder forget` is replacing it, and must be run again if it was interrupted",
	jetstream.ErrStreamNotFound)

// becomeOperator checks that the connection may replace the log and that no other is doing so.
// It then clears up after an Erase that was interrupted.
func (c *Conn) becomeOperator(ctx context.Context) error {
	// An update with no body changes nothing. The server answers it with an error, or not at all if it is forbidden.
	probe, cancel := context.WithTimeout(ctx, attemptTimeout)
	defer cancel()
	if _, err := c.NATS.RequestWithContext(probe, c.APISubject("STREAM.UPDATE."+events.LogStream), nil); err != nil {
		return fmt.Errorf("%s does not let this user change the log (%w); use the operator's credentials", c.place, err)
	}
	if err := c.excludeOtherOperators(); err != nil {
		return err
	}
	c.operator = true
	return c.settleCopy(ctx)
}

// excludeOtherOperators fails if another operator is connected, even one that is frozen or connects at the same time.
func (c *Conn) excludeOtherOperators() error {
	busy := errors.New("another `ponder forget` is running; wait until it has ended")
	if _, err := c.NATS.Request(operatorSubject, nil, time.Second); !errors.Is(err, nats.ErrNoResponders) {
		return busy
	}
	self := nats.NewInbox()
	_, err := c.NATS.Subscribe(operatorSubject, func(m *nats.Msg) {
		if string(m.Data) != self {
			_ = m.Respond(nil)
		}
	})
	if err != nil {
		return err
	}
	for range 2 { // The second request is for a subscription that had not yet reached this server.
		if _, err := c.NATS.Request(operatorSubject, []byte(self), 200*time.Millisecond); err == nil {
			return busy
		}
	}
	return nil
}

func (c *Conn) eraseOutside(ctx context.Context, sessions []string) error {
	if !c.operator {
		return errors.New("erasing on an outside server takes an operator's connection")
	}
	// A server that is away would keep its files.
	log, err := c.awaitReplicas(ctx, events.LogStream)
	if err != nil {
		return err
	}
	err = c.makeCopy(ctx, log.Config, sessions)
	// Not even Ctrl-C may leave the log paused.
	if err = errors.Join(err, c.settleCopy(context.WithoutCancel(ctx))); err != nil {
		return err
	}
	return c.Do(ctx, "clear the work queue", func(ctx context.Context) error { return c.dropWork(ctx, sessions) })
}

// makeCopy does steps 1 and 2.
func (c *Conn) makeCopy(ctx context.Context, config jetstream.StreamConfig, sessions []string) error {
	config.Subjects = pausedSubjects
	if err := c.updateStream(ctx, config); err != nil {
		return err
	}
	config.Name = copyStream
	config.Subjects = copySubjects
	config.Metadata = withMark(config.Metadata, false)
	if err := c.copyChecked(ctx, events.LogStream, config, sessions); err != nil {
		return err
	}
	config.Metadata = withMark(config.Metadata, true)
	return c.updateStream(ctx, config)
}

// settleCopy does steps 3 and 4 if there is a complete copy. Otherwise it undoes steps 1 and 2.
func (c *Conn) settleCopy(ctx context.Context) error {
	log, err := c.streamInfo(ctx, events.LogStream)
	if err != nil {
		return err
	}
	copied, err := c.streamInfo(ctx, copyStream)
	if err != nil {
		return err
	}
	paused := log != nil && slices.Equal(log.Config.Subjects, pausedSubjects)
	if copied != nil && copied.Config.Metadata[completeMark] != "" && (log == nil || paused) {
		if err := c.deleteStream(ctx, events.LogStream); err != nil {
			return err
		}
		log = copied
		paused = true
		log.Config.Name = events.LogStream
		log.Config.Subjects = pausedSubjects
		log.Config.Metadata = withMark(log.Config.Metadata, false)
		log.Config.AllowDirect = false // Nobody may read a replica that is still being filled.
		if err := c.copyChecked(ctx, copyStream, log.Config, nil); err != nil {
			return err
		}
		if err := c.awaitLateReplicas(ctx, log.Config); err != nil {
			return err
		}
	}
	if copied != nil && log != nil {
		if err := c.deleteStream(ctx, copyStream); err != nil {
			return err
		}
	}
	if !paused {
		return nil
	}
	log.Config.Subjects = []string{events.LogSubject("*")}
	log.Config.AllowDirect = true
	return c.updateStream(ctx, log.Config)
}

func withMark(metadata map[string]string, complete bool) map[string]string {
	marked := map[string]string{}
	for key, value := range metadata {
		if key != completeMark {
			marked[key] = value
		}
	}
	if complete {
		marked[completeMark] = "true"
	}
	return marked
}

// copyChecked makes a new stream from another, and checks that every replica of it has every message.
func (c *Conn) copyChecked(ctx context.Context, from string, to jetstream.StreamConfig, erase []string) error {
	if err := c.copyBySnapshot(ctx, from, to, erase); err != nil {
		return fmt.Errorf("copy %s to %s: %w", from, to.Name, err)
	}
	afterEraseStep()
	made, err := c.awaitReplicas(ctx, to.Name)
	if err != nil {
		return err
	}
	source, err := c.awaitReplicas(ctx, from)
	if err != nil {
		return err
	}
	if made.State.Msgs != source.State.Msgs || made.State.LastSeq != source.State.LastSeq {
		return fmt.Errorf("%s has %d events, but its copy has %d", from, source.State.Msgs, made.State.Msgs)
	}
	return nil
}

// awaitLateReplicas waits for the replicas of a restored stream whose first request for its messages was lost.
// The leader may not yet be listening when they ask. They ask again after five seconds, and until then
// they are empty, although the leader reports them as up to date.
func (c *Conn) awaitLateReplicas(ctx context.Context, config jetstream.StreamConfig) error {
	if config.Replicas <= 1 {
		return nil
	}
	select {
	case <-time.After(6 * time.Second):
	case <-ctx.Done():
		return ctx.Err()
	}
	_, err := c.awaitReplicas(ctx, config.Name)
	return err
}

// awaitReplicas waits until a stream has a leader and all its replicas are up to date.
func (c *Conn) awaitReplicas(ctx context.Context, name string) (info *jetstream.StreamInfo, err error) {
	err = c.Do(ctx, "wait for every server to have all of "+name, func(ctx context.Context) error {
		stream, err := c.JetStream.Stream(ctx, name)
		if err != nil {
			return err
		}
		info = stream.CachedInfo()
		if info.Config.Replicas <= 1 {
			return nil
		}
		behind := func(p *jetstream.PeerInfo) bool { return !p.Current || p.Offline || p.Lag > 0 }
		if info.Cluster == nil || info.Cluster.Leader == "" || len(info.Cluster.Replicas) < info.Config.Replicas-1 ||
			slices.ContainsFunc(info.Cluster.Replicas, behind) {
			return fmt.Errorf("a server is down or behind: %w", nats.ErrTimeout)
		}
		return nil
	})
	return info, err
}

// streamInfo returns nil if there is no such stream.
func (c *Conn) streamInfo(ctx context.Context, name string) (info *jetstream.StreamInfo, err error) {
	err = c.Do(ctx, "inspect "+name, func(ctx context.Context) error {
		stream, err := c.JetStream.Stream(ctx, name)
		if err == nil {
			info = stream.CachedInfo()
		} else if errors.Is(err, jetstream.ErrStreamNotFound) {
			return nil
		}
		return err
	})
	return info, err
}

func (c *Conn) updateStream(ctx context.Context, config jetstream.StreamConfig) error {
	defer afterEraseStep()
	return c.Do(ctx, "update "+config.Name, func(ctx context.Context) error {
		_, err := c.JetStream.UpdateStream(ctx, config)
		return err
	})
}

func (c *Conn) deleteStream(ctx context.Context, name string) error {
	defer afterEraseStep()
	return c.Do(ctx, "delete "+name, func(ctx context.Context) error {
		if err := c.JetStream.DeleteStream(ctx, name); !errors.Is(err, jetstream.ErrStreamNotFound) {
			return err
		}
		return nil
	})
}

// dropWork deletes the steps and replies of some sessions from the work queue.
func (c *Conn) dropWork(ctx context.Context, sessions []string) error {
	queue, err := c.JetStream.Stream(ctx, events.WorkStream)
	if err != nil {
		return err
	}
	for _, session := range sessions {
		if err := queue.Purge(ctx, jetstream.WithPurgeSubject("ponder.work.*.*."+session+".>")); err != nil {
			return err
		}
	}
	// A reply's subject does not name its session.
	for from := uint64(1); ; {
		reply, err := queue.GetMsg(ctx, from, jetstream.WithGetMsgSubject("ponder.reply.>"))
		if errors.Is(err, jetstream.ErrMsgNotFound) {
			return nil
		} else if err != nil {
			return err
		}
		var e events.Event
		if e.UnmarshalJSON(reply.Data) == nil && slices.Contains(sessions, e.Session) {
			// This is unsuccessful if a node has just taken the reply, which is as good.
			err := queue.DeleteMsg(ctx, reply.Sequence)
			if err != nil && !errors.Is(err, jetstream.ErrMsgDeleteUnsuccessful) {
				return err
			}
		}
		from = reply.Sequence + 1
	}
}
