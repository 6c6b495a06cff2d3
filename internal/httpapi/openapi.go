package httpapi

import (
	"net/http"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/ponder/ponder/events/schema"
	"github.com/ponder/ponder/internal/reference"
)

type object = map[string]any

var pathParameter = regexp.MustCompile(`\{(\w+)\}`)

// describe writes an OpenAPI document from the table of routes, so the two cannot drift apart.
func (a *api) describe(w http.ResponseWriter, _ *http.Request) error {
	paths := map[string]object{}
	for _, route := range a.routes() {
		method, path, _ := strings.Cut(route.pattern, " ")
		if paths[path] == nil {
			paths[path] = object{}
		}
		paths[path][strings.ToLower(method)] = route.operation(path)
	}
	return reply(w, http.StatusOK, object{
		"openapi":    "3.1.0",
		"info":       object{"title": "Ponder", "version": "1"},
		"paths":      paths,
		"security":   []object{{"token": []string{}}},
		"components": object{"securitySchemes": object{"token": object{"type": "http", "scheme": "bearer"}}},
	})
}

func (r route) operation(path string) object {
	content := func(media string, v any) object { return object{media: object{"schema": reference.Published(v)}} }
	parameters := []object{}
	for _, m := range pathParameter.FindAllStringSubmatch(path, -1) {
		parameters = append(parameters, object{
			"name": m[1], "in": "path", "required": true, "schema": object{"type": "string"},
		})
	}
	if r.query != nil {
		for name, property := range gjson.GetBytes(schema.Of(r.query), "properties").ForEach {
			parameters = append(parameters, object{"name": name.Str, "in": "query", "schema": property.Value()})
		}
	}
	success := object{"description": "Success."}
	if media, ok := r.response.(string); ok {
		success["content"] = object{media: object{}}
	} else {
		success["content"] = content("application/json", r.response)
	}
	operation := object{"summary": r.summary, "parameters": parameters, "responses": object{
		"2XX":     success,
		"default": object{"description": "A problem.", "content": content("application/problem+json", &problem{})},
	}}
	if r.body != nil {
		operation["requestBody"] = object{"content": content("application/json", r.body)}
	}
	if r.needs == none {
		operation["security"] = []object{}
	}
	return operation
}
