package config

import (
	"cmp"

	"github.com/replenish/replenish/schemas"
)

// Export is a stock file, and what has been said about it.
type Export struct {
	File       string         `json:"file"`
	AsOf       string         `json:"as_of,omitempty"`
	AsOfDigest schemas.Digest `json:"as_of_digest,omitempty"`
	FileFormat
	Memory Memory `json:"memory,omitzero"`
}

// Export returns the file that the source reads.
func (s Settings) Export() Export {
	return Export{s.Source.File, s.Source.AsOf, s.Flags.AsOfDigest, s.Source.FileFormat, s.Flags.Memory}
}

// With gives the settings of one run.
func (s Settings) With(o schemas.Once) Settings {
	s.Source.Partial, s.Confirmed = s.Source.Partial || o.Partial, o.Confirm
	s.Source.BatchSize = cmp.Or(o.BatchSize, s.Source.BatchSize)
	if part := s.Part; o.Part && part != nil {
		s.Source.File, s.Source.AsOf, s.Flags.AsOfDigest, s.Source.FileFormat = part.File, part.AsOf, part.AsOfDigest, part.FileFormat
		s.Flags.Memory = part.Memory
	}
	return s
}

// WithFileOf keeps the source on the file that it had in other settings.
func (s Settings) WithFileOf(other Settings) Settings {
	s.Source.File, s.Source.AsOf, s.Source.FileFormat = other.Source.File, other.Source.AsOf, other.Source.FileFormat
	s.Flags.File, s.Flags.AsOf, s.Flags.AsOfDigest, s.Flags.FileFormat = other.Flags.File, other.Flags.AsOf, other.Flags.AsOfDigest, other.Flags.FileFormat
	s.Flags.Memory = other.Flags.Memory
	return s
}
