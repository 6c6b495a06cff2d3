package main

import (
	"context"
	"io"

	"github.com/ponder/ponder/internal/admin/archive"
)

// untilInterrupted reads an archive from a source that may stay open for ever, such as a pipe. On Ctrl-C the reading
// fails, and so removes its temporary file.
func (a *app) untilInterrupted(
	read func(io.Reader) (*archive.Archive, error), source io.Reader,
) (*archive.Archive, error) {
	reader, writer := io.Pipe()
	defer reader.Close()
	// A read of the source cannot be cancelled, but a read of this pipe can.
	copied := make(chan error, 1)
	go func() {
		_, err := io.Copy(writer, source)
		copied <- err
	}()
	go func() {
		select {
		case err := <-copied:
			writer.CloseWithError(err)
		case <-a.interruption:
			writer.CloseWithError(context.Canceled)
		}
	}()
	file, err := read(reader)
	select {
	case <-a.interruption:
		if err == nil {
			file.Close()
		}
		return nil, context.Canceled
	default:
		return file, err
	}
}
