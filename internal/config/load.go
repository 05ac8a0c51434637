package config

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/replenish/replenish/schemas"
)

// MaxFileBytes bounds replenish.yaml.
const MaxFileBytes = 4 << 20

// Load reads and checks a configuration file. Its errors name the line.
func Load(path string) (*Config, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: %w; replenish init writes one", path, fs.ErrNotExist)
	}
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder())), MaxFileBytes+1))
	if err != nil {
		return nil, err
	}
	if len(text) > MaxFileBytes {
		return nil, fmt.Errorf("%s is larger than %d MiB; give the source a list tool in place of items", path, MaxFileBytes>>20)
	}

	var c Config
	lines, err := decode(text, &c)
	if err == nil {
		err = c.check(lines)
	}
	if err != nil {
		return nil, fmt.Errorf("%s, %w", path, err)
	}
	if c.Path, err = filepath.Abs(path); err != nil {
		return nil, err
	}
	c.complete()
	return &c, nil
}

// Empty is the configuration of a folder with no replenish.yaml.
func Empty() *Config {
	var c Config
	c.complete()
	return &c
}

// complete fills in defaults, and makes paths absolute from the configuration's own folder.
func (c *Config) complete() {
	dir := filepath.Dir(c.Path)
	from := func(path string) string {
		if path == "" || filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(dir, path)
	}
	c.TaskQueue = cmp.Or(c.TaskQueue, schemas.TaskQueue)
	c.RetryFor = cmp.Or(c.RetryFor, DefaultRetryFor)
	c.MaxAge = cmp.Or(c.MaxAge, DefaultMaxAge)
	c.Policy.File, c.Suppliers = from(c.Policy.File), from(c.Suppliers)
	for name, source := range c.Sources {
		source.File, source.Dir = from(source.File), dir
		for _, in := range []*Input{source.Demand, source.Orders} {
			if in != nil {
				in.File = from(in.File)
			}
		}
		for channel, in := range source.Channels {
			in.File = from(in.File)
			source.Channels[channel] = in
		}
		c.Sources[name] = source.WithDefaults()
	}
	for i, schedule := range c.Schedules {
		c.Schedules[i] = schedule.WithDefaults()
	}
	if c.Model != nil {
		c.Model = new(c.Model.WithDefaults())
	}
	if c.Alerts != nil {
		c.Alerts = new(c.Alerts.withDefaults())
	}
}
