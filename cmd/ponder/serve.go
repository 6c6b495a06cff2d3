package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"net"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/actors/worker"
	"github.com/ponder/ponder/events"
	"github.com/ponder/ponder/internal/httpapi"
	"github.com/ponder/ponder/internal/provider"
	"github.com/ponder/ponder/internal/service"
)

type serveFlags struct {
	listen, natsListen string
	hosts              []string
}

func (a *app) serve() *cobra.Command {
	var f serveFlags
	command := &cobra.Command{
		Use:   "serve",
		Short: "Serve the HTTP API, MCP and the web page, and keep a pool's runs going",
		Long: "Every request needs PONDER_TOKEN, or the token that is made and printed if that is not set.\n" +
			"PONDER_READ_TOKEN can only read and subscribe.",
		Args: cobra.NoArgs,
	}
	flags := command.Flags()
	flags.StringVar(&f.listen, "listen", "127.0.0.1:7337", "the `address` for HTTP")
	flags.StringVar(&f.natsListen, "nats-listen", "", "an `address` at which NATS clients reach the data directory")
	flags.StringSliceVar(&f.hosts, "allow-host", nil,
		"the host `names` to answer to, besides loopback's (default: any, if --listen is not loopback)")
	maxRuns := flags.Int("max-open-runs", 1000, "the most runs under way on this node; past it, a new one gets 429")
	configure := a.poolFlags(flags)
	command.RunE = func(command *cobra.Command, _ []string) error {
		config, err := configure()
		if err != nil {
			return err
		}
		if f.natsListen != "" && a.broker.URL != "" {
			return actors.Refuse(actors.ErrInvalid,
				"--nats-listen is for a data directory; with --nats, clients connect to that server")
		}
		models, err := a.servedModels(len(config.Pool.Roles) > 0)
		if err != nil {
			return err
		}
		config.Models = func(events.Models) (worker.Models, error) { return models, nil }
		config.Pool.Orchestrates = true
		config.Pool.MaxRuns = *maxRuns
		return a.useService(command.Context(), config, func(s *service.Service) error {
			defer drain(command.Context(), s)
			options := httpapi.Options{Service: s, Hosts: f.hosts, Version: version(), Logger: config.Logger}
			options.NoModel = models.Deep == nil
			return a.listen(command.Context(), f, options)
		})
	}
	return command
}

// servedModels returns the models for every run on this node. A node that plays no role needs no API key:
// it only records the models' names, and the workers make the calls.
func (a *app) servedModels(playsRoles bool) (worker.Models, error) {
	if !playsRoles {
		return provider.Unreached(a.model, a.standardModel), nil
	}
	models, err := a.models(events.Models{})
	if errors.Is(err, provider.ErrNoModel) {
		a.stderr.Say("[Serve] No model is configured, so callers play the roles, as with --model host.")
		err = nil
	}
	return models, err
}

// listen opens the ports, prints their addresses, and serves HTTP until ctx ends.
func (a *app) listen(ctx context.Context, f serveFlags, options httpapi.Options) error {
	userToken := strings.TrimSpace(os.Getenv("PONDER_TOKEN"))
	options.Token = cmp.Or(userToken, rand.Text())
	options.ReadToken = strings.TrimSpace(os.Getenv("PONDER_READ_TOKEN"))
	if options.Token == options.ReadToken {
		return actors.Refuse(actors.ErrInvalid, "PONDER_READ_TOKEN is the same as PONDER_TOKEN, so it could write")
	}
	if f.natsListen != "" {
		relay, err := net.Listen("tcp", f.natsListen)
		if err != nil {
			return err
		}
		defer relay.Close()
		tokenFile := options.Service.RelayNATS(relay)
		address := relay.Addr().String()
		a.stderr.Say("[NATS] nats://" + address + " (as nats://TOKEN@HOST) with the token in " + tokenFile)
	}
	listener, err := net.Listen("tcp", f.listen)
	if err != nil {
		return err
	}
	if address, ok := listener.Addr().(*net.TCPAddr); ok && !address.IP.IsLoopback() && len(options.Hosts) == 0 {
		options.Hosts = []string{"*"}
	}
	link := "http://" + listener.Addr().String() + "/"
	if userToken == "" { // a token of the user's own is never printed
		link += "?token=" + options.Token
	}
	a.stderr.Say("[Serve] " + link)
	return httpapi.Serve(ctx, listener, options)
}
