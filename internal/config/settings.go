package config

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/replenish/replenish/internal/policy"
	"github.com/replenish/replenish/schemas"
)

// NoValue is what --model, --policy and --suppliers take to turn off what is remembered or configured.
const NoValue = "none"

// Flags are what the user said on the command line about one source. Paths are absolute.
type Flags struct {
	File string `json:"file,omitempty"`
	// AsOf is AsOfSaved, or an RFC 3339 time that holds only for the bytes with AsOfDigest.
	AsOf          string           `json:"as_of,omitempty"`
	AsOfDigest    schemas.Digest   `json:"as_of_digest,omitempty"`
	ReorderPoint  schemas.Number   `json:"reorder_point,omitempty"`
	MaxAge        schemas.Duration `json:"max_age,omitempty"`
	PolicyFile    string           `json:"policy_file,omitempty"`
	PolicyColumns Columns          `json:"policy_columns,omitempty"`
	SuppliersFile string           `json:"suppliers_file,omitempty"`
	Scope         Scope            `json:"scope,omitempty"`
	Model         string           `json:"model,omitempty"`
	LeadTime      schemas.Number   `json:"lead_time,omitempty"`
	Review        schemas.Number   `json:"review,omitempty"`
	ServiceLevel  schemas.Number   `json:"service_level,omitempty"`
	Basis         schemas.Basis    `json:"levels,omitempty"`
	InputFlags
	FileFormat
	Memory Memory `json:"memory,omitzero"`
	// These say how the policy file is written, once that may differ from today's export.
	PolicyEncoding string `json:"policy_encoding,omitempty"`
	PolicyDecimal  string `json:"policy_decimal,omitempty"`
	PolicyMemory   Memory `json:"policy_memory,omitzero"`
	// SuppliersFormat is how the export was written when the suppliers file was named.
	SuppliersFormat FileFormat `json:"suppliers_format,omitzero"`
	// Uploads are the files that were last given on the page.
	Uploads []Upload `json:"uploads,omitempty"`
}

// Over lays today's flags over those a source remembers.
func (f Flags) Over(remembered Flags) Flags {
	f = f.recallFormat(remembered)
	if f.AsOf == "" {
		f.AsOf, f.AsOfDigest = remembered.AsOf, remembered.AsOfDigest
	}
	f.File, f.Uploads = cmp.Or(f.File, remembered.File), remembered.Uploads
	f.ReorderPoint = cmp.Or(f.ReorderPoint, remembered.ReorderPoint)
	f.MaxAge = cmp.Or(f.MaxAge, remembered.MaxAge)
	f.PolicyFile = cmp.Or(f.PolicyFile, remembered.PolicyFile)
	if f.SuppliersFile == "" {
		f.SuppliersFile, f.SuppliersFormat = remembered.SuppliersFile, remembered.SuppliersFormat
	} else {
		f.SuppliersFormat = FileFormat{Encoding: f.Encoding, Decimal: f.Decimal}
	}
	f.InputFlags = f.InputFlags.over(remembered.InputFlags)
	f.LeadTime, f.Review = cmp.Or(f.LeadTime, remembered.LeadTime), cmp.Or(f.Review, remembered.Review)
	f.ServiceLevel, f.Basis = cmp.Or(f.ServiceLevel, remembered.ServiceLevel), cmp.Or(f.Basis, remembered.Basis)
	f.Scope = cmp.Or(f.Scope, remembered.Scope)
	f.Model = cmp.Or(f.Model, remembered.Model)
	return f
}

// Over lays this format over a weaker one.
func (f FileFormat) Over(weak FileFormat) FileFormat {
	return FileFormat{
		Columns:   f.Columns.Over(weak.Columns),
		Encoding:  cmp.Or(f.Encoding, weak.Encoding),
		Decimal:   cmp.Or(f.Decimal, weak.Decimal),
		TimeZone:  cmp.Or(f.TimeZone, weak.TimeZone),
		DateOrder: cmp.Or(f.DateOrder, weak.DateOrder),
		Sheet:     cmp.Or(f.Sheet, weak.Sheet),
	}
}

// Settings are everything that decides one source's items. They are kept in the ledger, so that a
// later pass, in any process, decides as the user asked. They hold no secret and no command.
type Settings struct {
	Name     schemas.SourceName `json:"name"`
	Source   Source             `json:"source"`
	Policy   Policy             `json:"policy"`
	Model    *Model             `json:"model,omitempty"`
	RetryFor schemas.Duration   `json:"retry_for"`
	Flags    Flags              `json:"flags"`
	// Suppliers is the suppliers file, if any.
	Suppliers string `json:"suppliers,omitempty"`
	// Demand and Orders are the source's inputs, with the flags laid over them.
	Demand map[Channel]Input `json:"demand,omitempty"`
	Orders *Input            `json:"orders,omitempty"`
	// Part is the file that was last named with --partial, beside the source's own.
	Part *Export `json:"part,omitempty"`
	// Confirmed is set by With, for a run that believes whatever it reads.
	Confirmed bool `json:"-"`
}

// ErrUnknownSource means that neither the configuration nor the ledger has the source.
var ErrUnknownSource = errors.New("no such source")

// Resolve works out a source's settings from the configuration and flags.
func (c *Config) Resolve(name schemas.SourceName, flags Flags) (Settings, error) {
	source, configured := c.Sources[name]
	switch {
	case !configured && flags.File == "":
		return Settings{}, fmt.Errorf("%w: %s", ErrUnknownSource, name)
	case configured && source.File == "" && (flags.File != "" || flags.AsOf != ""):
		return Settings{}, fmt.Errorf("source %s is a live system, so it takes no file and no --as-of; give a file another name with --source", name)
	}
	source = source.WithDefaults()
	source.Command = nil
	source.File = cmp.Or(flags.File, source.File)
	source.AsOf = cmp.Or(flags.AsOf, source.AsOf)
	source.MaxAge = cmp.Or(flags.MaxAge, source.MaxAge, c.MaxAge)
	source.ClockSkew = cmp.Or(source.ClockSkew, c.ClockSkew)
	source.FileFormat = flags.FileFormat.Over(source.FileFormat)

	s := Settings{Name: name, Source: source, Policy: c.Policy, Model: c.Model, RetryFor: c.RetryFor, Flags: flags}
	s.Policy.ReorderPoint = cmp.Or(flags.ReorderPoint, s.Policy.ReorderPoint)
	s.Demand, s.Orders = flags.resolve(source)
	if s.Orders != nil {
		s.Orders.FileFormat = flags.formatOf(s.Orders.File, s.Orders.FileFormat)
	}
	s.Source.Demand, s.Source.Channels, s.Source.Orders = nil, nil, nil
	s.Policy.LeadTimeDays, s.Policy.ReviewDays = cmp.Or(flags.LeadTime, s.Policy.LeadTimeDays), cmp.Or(flags.Review, s.Policy.ReviewDays)
	s.Policy.ServiceLevel, s.Policy.Basis = cmp.Or(flags.ServiceLevel, s.Policy.ServiceLevel), cmp.Or(flags.Basis, s.Policy.Basis)
	s.Policy.Trigger = cmp.Or(s.Policy.Trigger, schemas.Below)
	s.Policy.Rounding = cmp.Or(s.Policy.Rounding, schemas.RoundUp)
	s.Policy.NegativeStock = cmp.Or(s.Policy.NegativeStock, schemas.NegativeHolds)
	s.Policy.Scope = cmp.Or(flags.Scope, s.Policy.Scope)
	s.Policy.Columns = flags.PolicyColumns.Over(s.Policy.Columns)
	if s.Policy.File = cmp.Or(flags.PolicyFile, s.Policy.File); s.Policy.File == NoValue {
		s.Policy.File = ""
	}
	if s.Suppliers = cmp.Or(flags.SuppliersFile, c.Suppliers); s.Suppliers == NoValue {
		s.Suppliers = ""
	}
	switch flags.Model {
	case "":
	case NoValue:
		s.Model = nil
	default:
		model := *cmp.Or(c.Model, &Model{})
		model.Name = flags.Model
		s.Model = new(model.WithDefaults())
	}
	return s, cmp.Or(name.Check(), source.Check(), policy.Validate(s.Policy.Levels))
}

// IsFile reports whether the source is an export.
func (s Settings) IsFile() bool { return s.Source.File != "" }

// Learns reports whether the source has sales or purchase orders.
func (s Settings) Learns() bool { return len(s.Demand) > 0 || s.Orders != nil }

// Files returns every file that the source reads.
func (s Settings) Files() []string {
	files := []string{s.Source.File, s.Policy.File, s.Suppliers, cmp.Or(s.Orders, &Input{}).File}
	for _, in := range s.Demand {
		files = append(files, in.File)
	}
	slices.Sort(files)
	return slices.DeleteFunc(slices.Compact(files), func(path string) bool { return path == "" })
}

// PolicyFormat is how the policy file is read: with its own columns, and otherwise as the export was.
func (s Settings) PolicyFormat() FileFormat {
	return s.Flags.formatOf(s.Policy.File, FileFormat{
		Columns: s.Policy.Columns, Encoding: cmp.Or(s.Flags.PolicyEncoding, s.Source.Encoding), Decimal: cmp.Or(s.Flags.PolicyDecimal, s.Source.Decimal),
		DateOrder: s.Source.DateOrder,
	})
}

// SuppliersFormat is how the suppliers file is read, if it does not show that itself.
func (s Settings) SuppliersFormat() FileFormat {
	export := s.Flags.SuppliersFormat.Over(s.Source.FileFormat)
	return s.Flags.formatOf(s.Suppliers, FileFormat{Encoding: export.Encoding, Decimal: export.Decimal})
}

// Applicable drops remembered flags about a file once the configuration has made the source live.
func (c *Config) Applicable(name schemas.SourceName, remembered Flags) Flags {
	if source, configured := c.Sources[name]; configured && source.File == "" {
		remembered.File, remembered.AsOf, remembered.AsOfDigest = "", "", ""
	}
	return remembered
}
