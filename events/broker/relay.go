package broker

import (
	"errors"
	"io"
	"net"
)

// Relay forwards NATS clients from a listener to the data directory's server, in
// whichever process that runs, until the listener is closed. Clients can therefore keep
// one address when the owner changes. They need the token in [Conn.TokenFile].
func (c *Conn) Relay(listener net.Listener) error {
	if c.dir == nil {
		return errors.New("with an outside NATS server, clients connect to that")
	}
	for {
		client, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return nil
		} else if err != nil {
			return err
		}
		go func() {
			defer client.Close()
			server, err := c.dir.dial()
			if err != nil {
				return // another process is taking over the directory, and the client will try again
			}
			go func() {
				defer server.Close()
				_, _ = io.Copy(server, client) // either side's error is just the end of the connection
			}()
			_, _ = io.Copy(client, server)
		}()
	}
}

// TokenFile is the path of the file that holds the embedded server's token, or empty with an outside server.
func (c *Conn) TokenFile() string {
	if c.dir == nil {
		return ""
	}
	return c.dir.file(tokenFile)
}
