// Package provider reaches models through their providers' HTTP APIs.
package provider

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"strings"

	"github.com/ponder/ponder/actors"
	"github.com/ponder/ponder/actors/worker"
	"github.com/ponder/ponder/events"
)

// A provider is one row of the table in docs/models.md.
type provider struct {
	name           string
	keyVar, urlVar string
	tokenVar       string // holds a gateway's token, which replaces the key when urlVar is set
	url            string
	deep, standard string // the default models; empty where the user runs the server
}

// providers are in the order in which their keys are looked for.
var providers = []provider{
	{
		name: "anthropic", keyVar: "ANTHROPIC_API_KEY", urlVar: "ANTHROPIC_BASE_URL", tokenVar: "ANTHROPIC_AUTH_TOKEN",
		url: "https://api.anthropic.com", deep: "claude-opus-5-6", standard: "claude-sonnet-5-6",
	},
	{
		name: "openai", keyVar: "OPENAI_API_KEY", urlVar: "OPENAI_BASE_URL",
		url: "https://api.openai.com/v1", deep: "gpt-6.2-sol", standard: "gpt-6-luna",
	},
	{
		name: "gemini", keyVar: "GEMINI_API_KEY", urlVar: "GEMINI_BASE_URL",
		url:  "https://generativelanguage.googleapis.com/v1beta/openai",
		deep: "gemini-3.8-flash", standard: "gemini-3.8-flash",
	},
	{name: "ollama", keyVar: "OLLAMA_API_KEY", urlVar: "OLLAMA_BASE_URL", url: "http://127.0.0.1:11434/v1"},
}

// Variables names the environment variables that hold the providers' keys and addresses.
func Variables() (names []string) {
	for _, p := range providers {
		names = append(names, p.keyVar, p.urlVar)
		if p.tokenVar != "" {
			names = append(names, p.tokenVar)
		}
	}
	return names
}

// A Default is the model that a key gives when no model is named.
type Default struct {
	KeyVariable, Model string
}

// Defaults returns the default model of each provider that has one.
func Defaults() (defaults []Default) {
	for _, p := range providers {
		if p.deep != "" {
			defaults = append(defaults, Default{p.keyVar, p.name + "/" + p.deep})
		}
	}
	return defaults
}

// ErrNoModel is returned when no model is named and no key is set.
var ErrNoModel = actors.Refuse(actors.ErrInvalid, `no model is configured. Use one of:
  a key          set ANTHROPIC_API_KEY, OPENAI_API_KEY or GEMINI_API_KEY
  your server    --model ollama/NAME, or --model openai/NAME with OPENAI_BASE_URL
  yourself       --model host (each step is printed, and you submit its reply)
  no set-up      ponder demo or, in a clone of Ponder, deploy/local-model.sh QUESTION`)

// ErrNoKey is the kind of refusal for a model whose key is not in the environment.
var ErrNoKey = actors.Refuse(actors.ErrInvalid, "no key")

// Resolve returns the models that two PROVIDER/NAME strings stand for, either
// of which may be empty. It reads the environment and makes no connection.
func Resolve(deep, standard string, getenv func(string) string) (worker.Models, error) {
	deep, standard = strings.TrimSpace(deep), strings.TrimSpace(standard)
	if isHost(deep) || isHost(standard) {
		if !isHost(deep) || standard != "" && !isHost(standard) {
			return worker.Models{}, actors.Refuse(actors.ErrInvalid,
				"the host plays every role or none: use --model host without --standard-model")
		}
		return worker.Models{}, nil
	}
	for _, p := range providers {
		if deep == "" && p.deep != "" && strings.TrimSpace(getenv(p.keyVar)) != "" {
			deep = p.name + "/" + p.deep
		}
	}
	if deep == "" {
		return worker.Models{}, ErrNoModel
	}
	first, err := locate(deep, getenv)
	if err != nil {
		return worker.Models{}, err
	}
	first.flag = "--model"
	second := first
	if standard != "" {
		if second, err = locate(standard, getenv); err != nil {
			return worker.Models{}, err
		}
	} else if !first.own {
		second.model = first.standard
	}
	if second != first {
		second.flag = "--standard-model"
	}
	models := worker.Models{Deep: first.open(events.TierDeep), Standard: second.open(events.TierStandard)}
	if second == first && first.name == "ollama" { // Two sizes of context would make it load the model at every step.
		models.Standard = models.Deep
	}
	return models, nil
}

func isHost(name string) bool { return strings.EqualFold(name, events.Host) }

// An endpoint is one model at one address.
type endpoint struct {
	provider
	model string
	flag  string // the flag that chose the model, for error messages
	key   string
	own   bool // the address is the user's, so nothing is known of what it serves
}

// locate returns the endpoint for a PROVIDER/NAME string, with its address and key from the environment.
func locate(name string, getenv func(string) string) (endpoint, error) {
	prefix, model, _ := strings.Cut(name, "/")
	for _, p := range providers {
		if !strings.EqualFold(prefix, p.name) || model == "" {
			continue
		}
		address := strings.TrimRight(strings.TrimSpace(getenv(p.urlVar)), "/")
		if address != "" && p.tokenVar != "" && strings.TrimSpace(getenv(p.tokenVar)) != "" {
			p.keyVar = p.tokenVar // Messages then mask the token, and name its variable.
		}
		e := endpoint{provider: p, model: model, key: strings.TrimSpace(getenv(p.keyVar))}
		e.own = p.deep == "" || address != "" && address != p.url
		e.url = cmp.Or(address, p.url)
		if u, err := url.Parse(e.url); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
			return e, actors.Refuse(actors.ErrInvalid,
				"%s must be an http or https address, such as %s", p.urlVar, p.url)
		}
		if e.key == "" && !e.own {
			return e, actors.Refuse(ErrNoKey,
				"the model %s needs a key: set %s, or %s for a server of your own", name, p.keyVar, p.urlVar)
		}
		return e, nil
	}
	return endpoint{}, actors.Refuse(actors.ErrInvalid,
		"%.60q is no model: write anthropic/NAME, openai/NAME, gemini/NAME, ollama/NAME or host", name)
}

// Name returns PROVIDER/NAME. It implements worker.Model for the types that embed an endpoint.
func (e endpoint) Name() string { return e.name + "/" + e.model }

func (e endpoint) open(tier events.Tier) worker.Model {
	switch e.name {
	case "anthropic":
		return newAnthropic(e, tier)
	case "ollama":
		return newOllama(e)
	}
	return newOpenAI(e)
}

// Unreached returns models that have only names, for a process that starts runs and leaves every role to workers.
func Unreached(deep, standard string) worker.Models {
	deep = cmp.Or(deep, "the workers'")
	return worker.Models{Deep: unreached(deep), Standard: unreached(cmp.Or(standard, deep))}
}

type unreached string

func (u unreached) Name() string { return string(u) }

func (unreached) Complete(context.Context, worker.Request) (worker.Completion, error) {
	return worker.Completion{}, errors.New("this process plays no role")
}
