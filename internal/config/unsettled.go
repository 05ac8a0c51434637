package config

// Setting is something that only the user can say about a file.
type Setting string

// The settings that a file can leave open.
const (
	SetEncoding  Setting = "encoding"
	SetDecimal   Setting = "decimal"
	SetDateOrder Setting = "date_order"
	SetTimeZone  Setting = "time_zone"
	SetSheet     Setting = "sheet"
	SetScope     Setting = "scope"
	// SetConfirmed is the user's word that a file is right, though it looks wrong.
	SetConfirmed Setting = "confirmed"
	// SetChannel is which stream of sales a file is.
	SetChannel Setting = "channel"
)

// Setting returns the field that holds a setting, or nil if it is no part of a format.
func (f *FileFormat) Setting(s Setting) *string {
	return map[Setting]*string{SetEncoding: &f.Encoding, SetDecimal: &f.Decimal, SetDateOrder: &f.DateOrder, SetTimeZone: &f.TimeZone, SetSheet: &f.Sheet}[s]
}

// Unsettled is a refusal that a setting would lift. A command names the flag, and the page asks.
type Unsettled struct {
	Setting Setting
	// Doubt says what is unclear. Advice goes on from it, punctuation first, with what to type.
	Doubt, Advice string
	// Options are the values that could serve, where those depend on the file.
	Options []string
}

func (u *Unsettled) Error() string { return u.Doubt + u.Advice }

// UnsettledIn returns every Unsettled that an error wraps.
func UnsettledIn(err error) (all []*Unsettled) {
	switch err := err.(type) { //nolint:errorlint // it walks the tree itself, since As stops at the first
	case *Unsettled:
		return []*Unsettled{err}
	case interface{ Unwrap() error }:
		return UnsettledIn(err.Unwrap())
	case interface{ Unwrap() []error }:
		for _, one := range err.Unwrap() {
			all = append(all, UnsettledIn(one)...)
		}
	}
	return all
}
