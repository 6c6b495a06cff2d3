package index

import (
	"cmp"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"slices"

	"github.com/nats-io/nats.go/jetstream"
	bolt "go.etcd.io/bbolt"
)

// The buckets of the file.
var (
	rowsBucket      = []byte("rows")      // the position of a session's last event → its row
	positionsBucket = []byte("positions") // a session's id → that position
	markBucket      = []byte("mark")      // the mark, under this same name
)

var (
	errCorrupt  = errors.New("it is corrupt")
	errOtherLog = errors.New("it was built from another log")
)

// A logError is a failure to read the log, which no new index file would cure.
type logError struct{ error }

func (e logError) Unwrap() error { return e.error }

// useFile brings the file up to date, and then visits its rows, the last written first. The caller must hold the lock.
func (x *Index) useFile(ctx context.Context, path string, log *jetstream.StreamInfo, v visitor) (err error) {
	// bbolt maps the file into memory and trusts it, so damage can show as a panic or a memory fault.
	var file *os.File
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			_ = file.Close() // The file is about to be deleted.
			err = fmt.Errorf("%w: %v", errCorrupt, cause)
		}
	}()
	db, err := bolt.Open(path, 0o600, &bolt.Options{
		Timeout: x.busyTimeout,
		OpenFile: func(name string, flag int, mode os.FileMode) (_ *os.File, err error) {
			file, err = os.OpenFile(name, flag, mode)
			return file, err
		},
	})
	if err != nil {
		return err
	}
	defer func() {
		// A panic may have left bbolt's own locks held, and then Close would never return.
		if cause := recover(); cause != nil {
			panic(cause)
		}
		err = cmp.Or(err, db.Close())
	}()
	m, err := x.catchUp(ctx, db, log)
	if err != nil || v == nil || m.Rows == 0 {
		return err
	}
	return db.View(func(tx *bolt.Tx) error {
		var r row
		cursor := tx.Bucket(rowsBucket).Cursor()
		for key, value := cursor.Last(); key != nil; key, value = cursor.Prev() {
			m.Rows--
			if m.Rows < 0 || r.decode(value) != nil {
				return errCorrupt
			}
			if err := v.visit(&r); err != nil {
				return err
			}
		}
		if m.Rows != 0 {
			return errCorrupt
		}
		return nil
	})
}

// catchUp adds what the log has gained. Each batch is stored with its mark, so work that is cut short is not lost.
func (x *Index) catchUp(ctx context.Context, db *bolt.DB, log *jetstream.StreamInfo) (mark, error) {
	m := mark{Log: identity(log)}
	stored := false
	err := db.View(func(tx *bolt.Tx) error {
		bucket := tx.Bucket(markBucket)
		if stored = bucket != nil; stored {
			return json.Unmarshal(bucket.Get(markBucket), &m)
		}
		return nil
	})
	if err != nil {
		return m, err
	}
	if stored {
		if same, err := x.continues(ctx, log, m); err != nil {
			return m, logError{err}
		} else if !same {
			return m, errOtherLog
		}
	}
	for m.Position < log.State.LastSeq {
		changes, err := x.next(ctx, &m)
		if err != nil {
			return m, logError{err}
		}
		if len(changes) == 0 {
			break
		}
		if err := db.Update(func(tx *bolt.Tx) error { return store(tx, changes, &m) }); err != nil {
			return m, err
		}
	}
	return m, nil
}

// store replaces the rows of some sessions, counts the new ones in the mark, and saves the mark.
func store(tx *bolt.Tx, changes []change, m *mark) error {
	rows, rowsErr := tx.CreateBucketIfNotExists(rowsBucket)
	positions, positionsErr := tx.CreateBucketIfNotExists(positionsBucket)
	marks, marksErr := tx.CreateBucketIfNotExists(markBucket)
	if err := cmp.Or(rowsErr, positionsErr, marksErr); err != nil {
		return err
	}
	rows.FillPercent = 1 // Rows are only ever added at the end.
	slices.SortFunc(changes, func(a, b change) int { return cmp.Compare(a.position, b.position) })
	for _, c := range changes {
		if old := positions.Get(c.session); old == nil {
			m.Rows++
		} else if err := rows.Delete(old); err != nil {
			return err
		}
		key := binary.BigEndian.AppendUint64(nil, c.position)
		if err := cmp.Or(rows.Put(key, c.encode()), positions.Put(c.session, key)); err != nil {
			return err
		}
	}
	encoded, err := json.Marshal(m)
	return cmp.Or(err, marks.Put(markBucket, encoded))
}
