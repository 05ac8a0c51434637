package read

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/recommend"
	"github.com/replenish/replenish/internal/source"
	"github.com/replenish/replenish/internal/stockfile"
	"github.com/replenish/replenish/internal/version"
	"github.com/replenish/replenish/schemas"
)

// Sources turns settings into things that can be read: an MCP client, a parsed export, a policy file,
// a model. It keeps each while the settings and files stay the same, and is safe for concurrent use.
type Sources struct {
	// Host is set before use, by a program that has its own recommender.
	Host recommend.Host

	config *config.Config
	now    func() time.Time

	mu      sync.Mutex
	sources map[schemas.SourceName]*opened
	models  map[config.Model]*recommend.Model
}

// opened is what is open for one source. Its lock makes concurrent batches share one read of a file.
type opened struct {
	mu        sync.Mutex
	client    *source.Client
	clientKey string
	parsed    parsed
	// pinned is the version that a sweep is reading, kept even after the file changes.
	latest, pinned *Export
	policies       parsedOnce[stockfile.Policies]
	suppliers      parsedOnce[stockfile.Suppliers]
}

// Open returns sources that take commands from this configuration, and from nowhere else.
func Open(c *config.Config, now func() time.Time) *Sources {
	return &Sources{config: c, now: now, sources: map[schemas.SourceName]*opened{}, models: map[config.Model]*recommend.Model{}}
}

// lock returns a source's opened, locked.
func (f *Sources) lock(name schemas.SourceName) *opened {
	f.mu.Lock()
	if f.sources[name] == nil {
		f.sources[name] = &opened{}
	}
	found := f.sources[name]
	f.mu.Unlock()
	found.mu.Lock()
	return found
}

// Client returns the client of a live source.
func (f *Sources) Client(s config.Settings) (*source.Client, error) {
	connection := s.Source
	if connection.URL == "" {
		// Anyone who can write the ledger could otherwise run a program on every worker.
		own := f.config.Sources[s.Name]
		if len(own.Command) == 0 {
			return nil, fmt.Errorf("source %s is started by a command, and this worker's configuration does not give it", s.Name)
		}
		connection.Command, connection.Env, connection.Dir = own.Command, own.Env, own.Dir
	}
	connection.Items = nil
	total, backorders := s.Policy.Scope == config.ScopeTotal, s.Policy.NegativeStock == schemas.NegativeIsBackorder
	key := keyOf(connection, []bool{total, backorders})

	opened := f.lock(s.Name)
	defer opened.mu.Unlock()
	if opened.clientKey == key {
		return opened.client, nil
	}
	client, err := source.New(s.Name, connection, source.Options{Version: version.String(), Now: f.now, Getenv: os.Getenv, Total: total, Backorders: backorders})
	if err != nil {
		return nil, err
	}
	if opened.client != nil {
		_ = opened.client.Close()
	}
	opened.client, opened.clientKey = client, key
	return client, nil
}

// Model returns the model with these settings. Sources that use the same one share its limits.
func (f *Sources) Model(settings config.Model) (*recommend.Model, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.models[settings] == nil {
		model, err := recommend.NewHosted(settings, f.Host)
		if settings.API != config.Host {
			model, err = recommend.NewModel(settings, os.Getenv("OPENAI_API_KEY"))
		}
		if err != nil {
			return nil, err
		}
		f.models[settings] = model
	}
	return f.models[settings], nil
}

// Close ends every session and child process.
func (f *Sources) Close() (err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, opened := range f.sources {
		opened.mu.Lock()
		if opened.client != nil {
			err = errors.Join(err, opened.client.Close())
		}
		err = errors.Join(err, opened.latest.close(), opened.pinned.close())
		opened.mu.Unlock()
	}
	clear(f.sources)
	return err
}

// keyOf spells settings so that they can be compared. They are plain data, which always encodes.
func keyOf[A, B any](a A, b B) string {
	first, _ := json.Marshal(a)
	second, _ := json.Marshal(b)
	return string(first) + string(second)
}

// CheckTools reports what is wrong with the mappings of a live source.
func CheckTools(s config.Settings) error {
	problems := []error{source.Check(s.Source)}
	for _, in := range s.Demand {
		problems = append(problems, source.CheckRows("demand", in.Tool))
	}
	if s.Orders != nil {
		problems = append(problems, source.CheckRows("orders", s.Orders.Tool))
	}
	return errors.Join(problems...)
}
