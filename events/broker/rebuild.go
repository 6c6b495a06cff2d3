package broker

import (
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/klauspost/compress/s2"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats-server/v2/server/archive"

	"github.com/ponder/ponder/events/internal/journal"
	"github.com/ponder/ponder/internal/atomicfile"
)

const (
	// scratchFolder holds a new journal and a new stream until they are whole.
	scratchFolder = "rebuilding"
	// setAsideStream is the stream that the last rebuild has replaced.
	setAsideStream = damagedFolder + "/stream"
)

// replaceStream has a server of its own restore the stream from the journal, as from a backup, and then puts that
// stream in the place of the old one. If it is interrupted, the next owner finds the stream old or gone, and starts
// again.
func (d *directory) replaceStream(count, length uint64) error {
	scratch := d.file(scratchFolder)
	defer os.RemoveAll(scratch)
	if err := d.restoreInto(scratch, count, length); err != nil {
		return err
	}
	afterEraseStep()
	made, old, aside := streamFolder(scratch), streamFolder(d.path), d.file(setAsideStream)
	if err := errors.Join(os.MkdirAll(filepath.Dir(old), 0o700), os.MkdirAll(filepath.Dir(aside), 0o700)); err != nil {
		return err
	}
	hasOld := stat(old) != nil
	// NATS keeps a stream's consumers in this folder. The positions that they have reached are still right.
	consumers := filepath.Join(old, "obs")
	if !hasOld {
		consumers = filepath.Join(aside, "obs")
	}
	if stat(consumers) != nil {
		if err := os.CopyFS(filepath.Join(made, "obs"), os.DirFS(consumers)); err != nil {
			return err
		}
	}
	if err := syncAll(made); err != nil {
		return err
	}
	if hasOld {
		if err := errors.Join(os.RemoveAll(aside), os.Rename(old, aside)); err != nil {
			return err
		}
	}
	afterEraseStep()
	defer afterEraseStep()
	return errors.Join(os.Rename(made, old), atomicfile.SyncFolder(filepath.Dir(old)))
}

func (d *directory) restoreInto(store string, count, length uint64) error {
	options := serverOptions(store)
	options.DontListen = true
	options.SyncAlways = false // All is synced at the end.
	s, err := server.NewServer(options)
	if err != nil {
		return err
	}
	s.Start()
	defer s.WaitForShutdown()
	defer s.Shutdown()
	if !s.ReadyForConnections(time.Minute) {
		return errors.New("a server for the rebuild did not start")
	}
	var config server.StreamConfig
	text, _ := json.Marshal(streams[0]) // The client's type and the server's have the same JSON.
	if err := json.Unmarshal(text, &config); err != nil {
		return err
	}
	backup, write := io.Pipe()
	defer backup.Close()
	state := server.StreamState{Msgs: count, FirstSeq: 1, LastSeq: length}
	go func() { write.CloseWithError(d.writeBackup(write, state)) }()
	_, err = s.GlobalAccount().RestoreStreamV2(&config, backup)
	return err
}

// writeBackup writes the journal in the form of a stream's backup: its state, its messages, and an empty entry.
func (d *directory) writeBackup(to io.Writer, state server.StreamState) error {
	compressor := s2.NewWriter(to, s2.WriterUncompressed(), s2.WriterConcurrency(1))
	writer := archive.NewWriter(compressor)
	add := func(e journal.Entry) error {
		err := writer.WriteHeader(&archive.Header{
			Name:        e.Subject,
			Sequence:    e.Position,
			Timestamp:   e.Nanoseconds,
			HeaderSize:  int64(len(e.Header)),
			PayloadSize: int64(len(e.Body)),
		})
		if err == nil {
			_, err = writer.Write(slices.Concat(e.Header, e.Body))
		}
		return err
	}
	text, _ := json.Marshal(state) // It always encodes.
	if err := add(journal.Entry{Subject: "state.json", Body: text}); err != nil {
		return err
	}
	progress := d.progress("Making the log's stream again", state.LastSeq)
	for e, err := range journal.Read(d.file(journalFile)) {
		if err == nil {
			err = add(e)
		}
		if err != nil {
			return err
		}
		progress(e.Position)
		state.Msgs--
	}
	if state.Msgs != 0 {
		return errFilesChanged
	}
	return errors.Join(add(journal.Entry{}), writer.Close(), compressor.Close())
}

func syncAll(folder string) error {
	return filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		} else if entry.IsDir() {
			return atomicfile.SyncFolder(path)
		}
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return errors.Join(file.Sync(), file.Close())
	})
}
