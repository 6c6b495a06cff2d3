package reference

import "github.com/ponder/ponder/events"

type object = map[string]any

// AsyncAPI returns an AsyncAPI 3 document of the NATS subjects, ready to be encoded as JSON.
func AsyncAPI() any {
	channel := func(address string, parameters ...string) object {
		named := object{}
		for _, name := range parameters {
			named[name] = object{}
		}
		return object{"address": address, "parameters": named, "messages": object{}}
	}
	channels := map[string]object{
		"log": channel(events.LogSubject("{session}"), "session"),
		"work": channel("ponder.work.{pool}.{role}.{session}.{step}.{attempt}",
			"pool", "role", "session", "step", "attempt"),
		"reply": channel(events.ReplySubject("{pool}", "{role}"), "pool", "role"),
	}
	for _, e := range Entries() {
		on := map[string]string{"work.offered": "work", "work.done": "reply"}[e.Name()]
		if on == "" {
			on = "log"
		}
		channels[on]["messages"].(object)[e.Name()] = object{
			"name": e.Type, "summary": e.Summary, "payload": envelope(e),
		}
	}
	operation := func(action, channel string) object {
		return object{"action": action, "channel": object{"$ref": "#/channels/" + channel}}
	}
	return object{
		"asyncapi":           "3.0.0",
		"info":               object{"title": "Ponder", "version": "1"},
		"defaultContentType": "application/cloudevents+json",
		"channels":           channels,
		"operations": object{
			"append": operation("send", "log"),
			"offer":  operation("send", "work"),
			"record": operation("receive", "reply"),
		},
	}
}

// envelope returns the JSON Schema of the CloudEvent that carries an entry's data.
func envelope(e Entry) object {
	text := object{"type": "string"}
	return object{
		"type":     "object",
		"required": []string{"specversion", "id", "source", "type", "subject", "data"},
		"properties": object{
			"specversion": object{"const": "1.0"}, "type": object{"const": e.Type}, "data": e.Schema,
			"id": text, "source": text, "subject": text, "time": text, "sequence": text, "causationid": text,
		},
	}
}
