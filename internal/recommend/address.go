package recommend

import (
	"errors"
	"net/url"
	"regexp"
	"strings"

	"github.com/openai/openai-go/v3/option"
)

var (
	azureHost = regexp.MustCompile(`\.(openai|cognitiveservices|services\.ai)\.azure\.(com|us|cn)$`)
	// operation ends the address that a portal offers for copying. The library adds it again.
	operation = regexp.MustCompile(`/(chat/completions|responses)/?$`)
)

// isAzure knows Azure OpenAI by its host or, behind a gateway, by the api-version that only it takes.
func isAzure(address *url.URL) bool {
	return azureHost.MatchString(strings.ToLower(address.Hostname())) || address.Query().Has("api-version")
}

// reaching returns the options that say where requests go, and carry the key.
func reaching(address url.URL, apiKey string) ([]option.RequestOption, error) {
	azure, query := isAzure(&address), address.Query()
	address.Path, address.RawQuery = operation.ReplaceAllString(address.Path, ""), ""
	if azure && strings.Trim(address.Path, "/") == "" {
		address.Path = "/openai/v1"
	}
	if azure && strings.Contains(address.Path, "/deployments/") && !query.Has("api-version") {
		return nil, errors.New("model.base_url names an Azure deployment, which needs ?api-version=DATE: add that, or end the address in /openai/v1")
	}
	options := []option.RequestOption{option.WithBaseURL(address.String())}
	for name := range query { // which the library would drop
		options = append(options, option.WithQuery(name, query.Get(name)))
	}
	// Azure takes a key in a header of its own, and only an Entra token, which is a JWT, as a bearer.
	if azure && apiKey != "" && !strings.HasPrefix(apiKey, "eyJ") {
		return append(options, option.WithHeader("Api-Key", apiKey)), nil
	}
	return append(options, option.WithAPIKey(apiKey)), nil
}
