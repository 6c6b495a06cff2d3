package broker

import (
	"bufio"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/events/internal/journal"
	"github.com/ponder/ponder/internal/atomicfile"
)

// Each copy of the log mends the other. That happens only between one owner's server and the next.

const (
	// stampFile says how the last owner left the files. If they are still so, start-up does not compare them.
	stampFile = "log.stamp"
	// rebuildFile marks a stream that must be made again, whatever its files look like.
	rebuildFile = "log.rebuild"
	// removalFile has the positions of the events that a repair wants out of both copies.
	removalFile   = "log.removing"
	damagedFolder = "damaged"
)

// streamFolder returns where NATS keeps the log in a store. $G is the server's only account.
func streamFolder(store string) string {
	return filepath.Join(store, storeFolder, "$G", "streams", events.LogStream)
}

type stamp struct {
	Files string `json:"files"`
	tally
}

// filesNow returns a hash of the size and the time of each file that holds the log.
func (d *directory) filesNow() string {
	stream := streamFolder(d.path)
	paths := append(journal.Blocks(stream), d.file(journalFile), d.file(lengthFile), d.file(gapsFile))
	paths = append(paths, filepath.Join(stream, server.JetStreamMetaFile),
		filepath.Join(stream, server.JetStreamMetaFileSum),
		filepath.Join(stream, "msgs", "index.db")) // Without this, NATS reads every block as it starts.
	sum := sha256.New()
	for _, path := range paths {
		if info := stat(path); info != nil {
			fmt.Fprintln(sum, info.Name(), info.Size(), info.ModTime().UnixNano())
		}
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

// leaveStamp notes that both copies were sound when the server stopped. If it cannot, the next start only takes longer.
func (d *directory) leaveStamp(reached tally) {
	if text, err := json.Marshal(stamp{d.filesNow(), reached}); err == nil {
		_ = d.replace(stampFile, text)
	}
}

// recordedLength returns the highest position that is known to have been acknowledged.
// A directory of format 2 also has it as the size of a file.
func (d *directory) recordedLength() uint64 {
	text, _ := os.ReadFile(d.file(lengthFile))
	length, _ := strconv.ParseUint(string(text), 10, 64) // Without the file, only the copies themselves say.
	if old := stat(d.file("log.acknowledged")); old != nil {
		return max(length, uint64(old.Size()))
	}
	return length
}

// merge returns the comparison of the two copies, which has yet to be run.
func (d *directory) merge() *journal.Merge {
	var removing []uint64
	text, _ := os.ReadFile(d.file(removalFile))
	_ = json.Unmarshal(text, &removing) // Usually there is no such file.
	known := d.knownGaps()
	return &journal.Merge{
		Journal: journal.Read(d.file(journalFile)),
		Stream:  journal.StreamFiles(streamFolder(d.path)),
		Length:  d.recordedLength(),
		Removed: func(position uint64, inStream bool) bool {
			// The repair of an earlier release takes events out of the stream alone.
			return slices.Contains(removing, position) || !inStream && isRepaired(known, position)
		},
	}
}

// mend makes the store safe for NATS to open, and carries out the requests to erase. It returns how far the journal
// has come. The caller must hold the lock, and no server may be running.
func (d *directory) mend() (tally, error) {
	requests := d.erasureRequests()
	marked := stat(d.file(rebuildFile)) != nil || stat(d.file(removalFile)) != nil
	var left stamp
	text, _ := os.ReadFile(d.file(stampFile))
	isAsLeft := json.Unmarshal(text, &left) == nil && left.Files == d.filesNow()
	// A bit can flip without changing its file's time. NATS loads the last block as it starts, and may hang on that.
	if isAsLeft && len(requests) == 0 && !marked && journal.EndsIntact(streamFolder(d.path)) {
		return left.tally, nil
	}
	found, err := d.compare()
	if err != nil {
		return tally{}, err
	}
	erase := slices.Concat(d.ifRoomToErase(requests), found.Erased)
	isSound := !marked && (found.StreamIsSound || found.StreamIsForeign)
	if !isSound || len(erase) > 0 {
		return tally{Last: found.Length, Events: found.Events}, d.rebuild(found, erase, isSound)
	}
	return d.completeJournal(found, left.Files != "")
}

// compare reads both copies while no server runs, and brings the notes on gaps up to date.
func (d *directory) compare() (*journal.Merge, error) {
	if err := d.clearUp(); err != nil {
		return nil, err
	}
	found := d.merge()
	progress := d.progress("Comparing the log with its journal", found.Length)
	err := found.Run(func(e journal.Entry) error {
		progress(e.Position)
		return nil
	})
	if err != nil || found.StreamIsForeign && found.Events == 0 {
		return found, err
	}
	return found, d.renewGaps(found.Gaps)
}

// completeJournal gives the journal whatever only a sound stream has.
func (d *directory) completeJournal(found *journal.Merge, hadJournal bool) (tally, error) {
	reached := tally{Last: found.Length, Events: found.Events}
	if found.StreamIsForeign { // The keeper reads what comes after the journal's end through the server.
		reached.Last = found.LastJournalled
	}
	if found.JournalIsSound && found.Journalled == found.Events {
		return reached, nil
	}
	if err := d.rewriteJournal(nil); err != nil {
		return reached, err
	}
	// A first journal is no news, and neither is an event whose writer was killed before it was acknowledged.
	if !found.JournalIsSound || hadJournal && found.LastJournalled < d.recordedLength() {
		d.notify("its journal was damaged or out of date, and has been made again from its stream. Nothing was lost")
	}
	return reached, nil
}

// clearUp removes what an interrupted mend has left, and puts back a file that a process of format 2 was rescuing.
func (d *directory) clearUp() error {
	rescued, _ := fs.Glob(os.DirFS(d.file(damagedFolder)), "*.blk.uncut") // The pattern is well formed.
	for _, name := range rescued {
		block := filepath.Join(streamFolder(d.path), "msgs", name[:len(name)-len(".uncut")])
		if err := os.Rename(filepath.Join(d.file(damagedFolder), name), block); err != nil {
			return err
		}
	}
	return errors.Join(os.RemoveAll(d.file(scratchFolder)), os.RemoveAll(d.file("log.checked")))
}

// rebuild writes all that either copy has to the journal, and then makes the stream again from the journal.
func (d *directory) rebuild(found *journal.Merge, erase []string, wasSound bool) error {
	if err := d.rewriteJournal(journal.NewEraser(erase)); err != nil {
		return err
	}
	if err := d.replaceStream(found.Events, found.Length); err != nil {
		return err
	}
	isRepair := stat(d.file(removalFile)) != nil
	switch lost := d.countLost(found.Gaps); {
	case wasSound || isRepair:
	case lost > 0:
		// The next rebuild would replace these files. This fails if an earlier loss has left some, which then stay.
		_ = os.Rename(d.file(setAsideStream), d.file(setAsideStream+"-at-first-loss"))
		d.notify(fmt.Sprintf("%d of its events are in neither copy, and it has been made again from the rest", lost))
	default:
		d.notify("its stream was damaged or out of date, and has been made again from its journal. Nothing was lost")
	}
	if err := errors.Join(os.RemoveAll(d.file(rebuildFile)), os.RemoveAll(d.file(removalFile))); err != nil {
		return err
	}
	if len(erase) == 0 {
		return nil
	}
	return d.finishErasure(erase)
}

// rewriteJournal replaces the journal with the merged log. Even after a power cut it is the old one or the new.
func (d *directory) rewriteJournal(eraser journal.Eraser) error {
	if err := os.MkdirAll(d.file(scratchFolder), 0o700); err != nil {
		return err
	}
	defer os.RemoveAll(d.file(scratchFolder))
	file, err := os.OpenFile(filepath.Join(d.file(scratchFolder), journalFile),
		os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	lines := bufio.NewWriterSize(file, 1<<20)
	err = d.merge().Run(func(e journal.Entry) error {
		e, err := eraser.Erase(e)
		if err == nil {
			_, err = lines.Write(e.Line())
		}
		return err
	})
	if err := errors.Join(err, lines.Flush(), file.Sync(), file.Close()); err != nil {
		return err
	}
	afterEraseStep()
	defer afterEraseStep()
	return errors.Join(os.Rename(file.Name(), d.file(journalFile)), atomicfile.SyncFolder(d.path))
}

func (d *directory) notify(what string) {
	if d.options.Notify != nil {
		d.options.Notify("The log in " + d.path + ": " + what + ".")
	}
}

// progress returns a function to call with each position of a long job. It says every few seconds how far that is.
func (d *directory) progress(job string, last uint64) func(position uint64) {
	const interval = 2 * time.Second
	next := time.Now().Add(interval)
	return func(position uint64) {
		if d.options.Notify != nil && time.Now().After(next) {
			d.options.Notify(fmt.Sprintf("%s: %d of %d events.", job, position, max(position, last)))
			next = time.Now().Add(interval)
		}
	}
}

// compareLive compares the copies while a server runs. If the stream is not sound, it marks it to be made again.
func (d *directory) compareLive() (isSound bool, err error) {
	found := d.merge()
	found.Live = true
	if err := found.Run(func(journal.Entry) error { return nil }); err != nil || found.StreamIsSound {
		return found.JournalIsSound, err
	}
	return false, os.WriteFile(d.file(rebuildFile), nil, 0o600)
}
