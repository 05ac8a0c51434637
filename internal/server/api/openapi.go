package api

import (
	_ "embed"
	"encoding/json"
	"net/http"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/replenish/replenish/schemas"
)

//go:embed openapi.yaml
var written []byte

// description is openapi.yaml, with the DECISION-v1 contract as its Decision.
var description = sync.OnceValues(func() (document map[string]any, err error) {
	var decision map[string]any
	if err := json.Unmarshal(schemas.DecisionV1.Text, &decision); err != nil {
		return nil, err
	}
	delete(decision, "$schema") // which belongs only at a schema's root
	if err := yaml.Unmarshal(written, &document); err != nil {
		return nil, err
	}
	document["components"].(map[string]any)["schemas"].(map[string]any)["Decision"] = decision
	return document, nil
})

func describe(w http.ResponseWriter, _ *http.Request) error {
	document, err := description()
	if err == nil {
		answer(w, http.StatusOK, document)
	}
	return err
}
