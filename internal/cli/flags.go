package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/schemas"
)

// value is a flag that checks what it is given.
type value struct {
	kind    string
	set     func(string) error
	choices []string
}

func (v *value) String() string        { return "" }
func (v *value) Type() string          { return v.kind }
func (v *value) Set(text string) error { return v.set(text) }

func choice[T ~string](into *T, choices ...T) pflag.Value {
	v := &value{kind: "WORD", set: func(text string) error {
		*into = T(text)
		return config.OneOf(*into, choices...)
	}}
	for _, c := range choices {
		v.choices = append(v.choices, string(c))
	}
	return v
}

func number(into *schemas.Number) pflag.Value {
	return &value{kind: "N", set: func(text string) (err error) {
		*into, err = schemas.ParseNumber(text)
		return err
	}}
}

func duration(into *schemas.Duration) pflag.Value {
	return &value{kind: "D", set: func(text string) error {
		if err := into.UnmarshalText([]byte(text)); err != nil || *into > 0 {
			return err
		}
		return errors.New("must be longer than zero")
	}}
}

// optional tells an empty value from none, as --location "" needs.
func optional(into **string) pflag.Value {
	return &value{kind: "TEXT", set: func(text string) error {
		*into = &text
		return nil
	}}
}

func columns(into *config.Columns) pflag.Value {
	*into = config.Columns{}
	return &value{kind: "FIELD=HEADER", set: func(text string) error {
		field, header, ok := strings.Cut(text, "=")
		if !ok {
			return errors.New(`write it as FIELD=HEADER, such as stock_units="Qty left"`)
		}
		field = strings.TrimSpace(field)
		(*into)[field] = append((*into)[field], header)
		return nil
	}}
}

// formatFlags adds the flags that settle what a file cannot say for itself.
func formatFlags(flags *pflag.FlagSet, into *config.FileFormat) {
	flags.Var(columns(&into.Columns), "column", "read a field from this column; repeat for more")
	flags.StringVar(&into.Encoding, "encoding", "", "the file's text encoding, `NAME` such as windows-1252 (default UTF-8, or by its byte-order mark)")
	flags.Var(choice(&into.Decimal, ".", ","), "decimal", `the decimal mark, "." or ","`)
	flags.StringVar(&into.TimeZone, "time-zone", "", "the zone, `NAME` such as Europe/Berlin, of times that give none")
	flags.Var(choice(&into.DateOrder, "dmy", "mdy"), "date-order", "dmy or mdy, for dates such as 01/02/2026")
	flags.StringVar(&into.Sheet, "sheet", "", "the worksheet's `NAME`")
}

// parseTime reads a time that a person typed. One with no zone is in the given zone.
func parseTime(text string, zone *time.Location) (time.Time, error) {
	text = strings.Replace(strings.ToUpper(strings.TrimSpace(text)), " ", "T", 1)
	for _, layout := range []string{time.RFC3339Nano, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
		if t, err := time.ParseInLocation(layout, text, zone); err == nil && t.Year() >= 1900 && t.Year() <= 2200 {
			return t, nil
		}
	}
	return time.Time{}, errors.New(`write a date or time such as 2026-10-12, "2026-10-12 09:00" or 2026-10-12T09:00:00Z`)
}

// The directions in which a length of time counts from now.
const (
	ahead time.Duration = 1
	ago   time.Duration = -1
)

// moment is a date or time, or a length of time from now.
func moment(into *time.Time, direction time.Duration) pflag.Value {
	return &value{kind: "WHEN", set: func(text string) (err error) {
		var length schemas.Duration
		if length.UnmarshalText([]byte(text)) == nil {
			*into = time.Now().Add(direction * length.Std())
			return nil
		}
		if *into, err = parseTime(text, time.Local); err != nil {
			return fmt.Errorf("%w, or a length such as 7d", err)
		}
		return nil
	}}
}

// endOfDay is moment for a flag to which a bare date means the whole of that day.
func endOfDay(into *time.Time, direction time.Duration) pflag.Value {
	return &value{kind: "WHEN", set: func(text string) error {
		if day, err := time.ParseInLocation(time.DateOnly, text, time.Local); err == nil {
			text = worklist.DueOn(day).Format(time.RFC3339)
		}
		return moment(into, direction).Set(text)
	}}
}

func completeChoices(command *cobra.Command) {
	command.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		if v, ok := flag.Value.(*value); ok && len(v.choices) > 0 {
			_ = command.RegisterFlagCompletionFunc(flag.Name, cobra.FixedCompletions(slices.Clone(v.choices), cobra.ShellCompDirectiveNoFileComp))
		}
	})
}
