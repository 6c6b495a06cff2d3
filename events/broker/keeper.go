package broker

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/events/internal/journal"
)

const (
	journalFile = "log.journal"
	// lengthFile has the highest position in the journal. It shows a loss if both copies have lost their ends.
	lengthFile = "log.length"
	// keepSubject is where a process that is not the owner gives it an event for the journal.
	keepSubject = "ponder.owner.keep"
	// restartSubject is where a process asks the owner to stop, so that the next one compares the two copies.
	restartSubject = "ponder.owner.restart"
	// recentEntries is how many entries a keeper can recognise without reading the journal.
	recentEntries = 4096
)

// errNotKept means that the stream may have an event, and the journal does not. The write is tried again.
var errNotKept = errors.New("the log's second copy could not be written")

// A tally is how far the journal has come.
type tally struct {
	Last   uint64 `json:"last"`   // the highest position that it covers
	Events uint64 `json:"events"` // its entries
}

// gaps returns how many of the positions that the journal covers have no event.
func (t tally) gaps() uint64 { return t.Last - t.Events }

// A keeper writes the journal while this process is the owner, and holds the stream to it. An event is acknowledged
// only once the keeper has it. The journal is synced within a second, and after a power cut it catches up.
type keeper struct {
	dir    *directory
	server *embedded
	stream jetstream.Stream
	// failed is set once either copy is in doubt. Nothing more is acknowledged, and the owner restarts to mend them.
	failed atomic.Bool

	mu sync.Mutex
	tally
	file, length *os.File
	written      fs.FileInfo       // the journal as the keeper left it
	recent       map[uint64]uint32 // the checksums of the last entries
	synced       uint64            // the last position at the last sync
	// newestBlock is the stream's last file, and olderBytes is the size of the others.
	newestBlock string
	olderBytes  int64
}

// startKeeper brings the journal up to date with a server that has just started. The error is errNotKept if the stream
// lacks something. The caller must stop the keeper, even after an error.
func (d *directory) startKeeper(server *embedded, from tally) (_ *keeper, err error) {
	k := &keeper{dir: d, server: server, tally: from, recent: map[uint64]uint32{}}
	if k.file, err = os.OpenFile(d.file(journalFile), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err != nil {
		return k, err
	}
	if k.length, err = os.OpenFile(d.file(lengthFile), os.O_WRONLY|os.O_CREATE, 0o600); err != nil {
		return k, err
	}
	if k.written, err = k.file.Stat(); err != nil {
		return k, err
	}
	if k.stream, err = server.client.Stream(context.Background(), events.LogStream); err != nil {
		return k, err
	}
	last := server.logState().LastSeq
	if last < d.recordedLength() {
		return k, errNotKept
	}
	if err := k.catchUp(last); err != nil {
		return k, err
	}
	k.noteLength() // A mend may have added an event whose writer has yet to be told.
	if err := k.keep(nothing); err != nil {
		return k, err
	}
	// These calls fail only if the connection is closed.
	_, _ = server.client.Conn().Subscribe(keepSubject, func(request *nats.Msg) { go k.answer(request) })
	_, _ = server.client.Conn().Subscribe(restartSubject, func(*nats.Msg) { _ = k.fail() })
	return k, server.client.Conn().Flush()
}

func (k *keeper) answer(request *nats.Msg) {
	entry, _ := journal.Parse(bytes.TrimSpace(bytes.TrimPrefix(request.Data, []byte("\x1e"))))
	var problem []byte
	if err := k.keep(entry); err != nil {
		problem = []byte(err.Error())
	}
	_ = request.Respond(problem) // If this is lost, the writer asks again.
}

// fail stops the acknowledgements, and has the owner restart.
func (k *keeper) fail() error {
	k.failed.Store(true)
	k.server.wake()
	return errNotKept
}

// keep makes sure that neither copy has lost anything, and that the journal has an entry which the stream has stored.
// For [nothing], it sees to it that the journal has all that the stream has.
func (k *keeper) keep(e journal.Entry) error {
	k.mu.Lock()
	before := k.Last
	k.mu.Unlock()
	state := k.server.logState() // This may wait for a sync, so the lock is not held.
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.failed.Load() || k.file == nil {
		return errNotKept
	}
	now := stat(k.dir.file(journalFile))
	isUntouched := sameFile(now, k.written) && now.Size() == k.written.Size() &&
		now.ModTime().Equal(k.written.ModTime())
	hasAll := state.LastSeq >= max(before, e.Position) && state.LastSeq-state.Msgs == k.gaps()
	if !isUntouched || !hasAll || !k.filesHold(state.Bytes) {
		return k.fail()
	}
	switch {
	case e.Position == 0:
		return k.catchUp(state.LastSeq)
	case e.Position > k.Last:
		if err := k.catchUp(e.Position - 1); err != nil {
			return err
		}
		return k.add(e)
	case !k.has(e): // The server has cut its files, and has used the position again.
		return k.fail()
	}
	return nil
}

// filesHold reports whether the stream's files are large enough for what the server counts. A server goes on writing to
// a file that has been deleted. The caller must hold k.mu.
func (k *keeper) filesHold(counted uint64) bool {
	if newest := stat(k.newestBlock); newest != nil && uint64(k.olderBytes+newest.Size()) >= counted {
		return true
	}
	var total int64
	for _, block := range journal.Blocks(streamFolder(k.dir.path)) {
		if info := stat(block); info != nil {
			k.newestBlock = block
			k.olderBytes = total
			total += info.Size()
		}
	}
	return uint64(total) >= counted
}

// checkAll checks the stream, with its older files too, and syncs the journal.
func (k *keeper) checkAll() {
	k.mu.Lock()
	k.newestBlock = ""
	file, isSynced := k.file, k.synced == k.Last
	k.synced = k.Last
	k.mu.Unlock()
	if !isSynced {
		_ = file.Sync() // The stream is synced, so this only matters if that is damaged too.
	}
	_ = k.keep(nothing) // It marks itself as failed if need be.
}

// catchUp copies events from the stream, up to a position. They are those of a writer that is slower or was killed, or
// of a release that kept no journal.
func (k *keeper) catchUp(to uint64) error {
	for position := k.Last + 1; position <= to; position++ {
		ctx, cancel := context.WithTimeout(context.Background(), attemptTimeout)
		m, err := k.stream.GetMsg(ctx, position)
		cancel()
		if errors.Is(err, jetstream.ErrMsgNotFound) {
			k.Last = position
			continue
		} else if err != nil {
			return k.fail()
		}
		stored := &nats.Msg{Subject: m.Subject, Header: m.Header, Data: m.Data}
		if err := k.add(entryOf(position, m.Time, stored)); err != nil {
			return err
		}
	}
	return nil
}

// entryOf returns a message as an entry, without the headers that only speak to the server or come from it.
func entryOf(position uint64, stored time.Time, m *nats.Msg) journal.Entry {
	header := []byte("NATS/1.0\r\n")
	for _, name := range slices.Sorted(maps.Keys(m.Header)) {
		if !strings.HasPrefix(name, "Nats-") {
			header = append(header, name+": "+m.Header.Get(name)+"\r\n"...)
		}
	}
	return journal.Entry{
		Position:    position,
		Nanoseconds: stored.UnixNano(),
		Subject:     m.Subject,
		Header:      append(header, "\r\n"...),
		Body:        m.Data,
	}
}

// add appends an entry. If the disk is full, the journal stays as it was.
func (k *keeper) add(e journal.Entry) error {
	_, err := k.file.Write(e.Line())
	if err != nil && k.file.Truncate(k.written.Size()) != nil {
		return k.fail()
	}
	if k.written, _ = k.file.Stat(); k.written == nil {
		return k.fail()
	}
	if err != nil {
		return fmt.Errorf("%w: %w", errNotKept, err)
	}
	k.Last = e.Position
	k.Events++
	k.recent[e.Position] = crc32.ChecksumIEEE(e.Body)
	delete(k.recent, e.Position-recentEntries)
	k.noteLength()
	return nil
}

// noteLength writes the last position over the one before, which is never longer. If that fails, the length is too low.
func (k *keeper) noteLength() { _, _ = k.length.WriteAt(strconv.AppendUint(nil, k.Last, 10), 0) }

// has reports whether the journal has this very entry.
func (k *keeper) has(e journal.Entry) bool {
	if sum, isRecent := k.recent[e.Position]; isRecent {
		return sum == crc32.ChecksumIEEE(e.Body)
	}
	for kept, err := range journal.Read(k.dir.file(journalFile)) {
		if err == nil && kept.Position >= e.Position {
			return kept.Position == e.Position && bytes.Equal(kept.Body, e.Body)
		}
	}
	return false
}

// stop closes the journal, and returns how far it has come. isSound says that nothing was found wrong.
func (k *keeper) stop() (reached tally, isSound bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	err := errors.Join(k.file.Sync(), k.file.Close(), k.length.Close())
	k.file = nil
	return k.tally, err == nil && !k.failed.Load()
}

// EventInJournal returns the event on a line of a journal. isJournal is false for any other line, and the event is nil
// if the line is damaged. It is meant only for Ponder's own import.
func EventInJournal(line []byte) (event []byte, isJournal bool) {
	line, isJournal = bytes.CutPrefix(line, []byte("\x1e"))
	entry, _ := journal.Parse(line)
	return entry.Body, isJournal
}
