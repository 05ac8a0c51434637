package upload

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/replenish/replenish/internal/app"
	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/schemas"
)

// Term is a setting of the whole source, which run would take as a flag.
type Term struct {
	Key, Label, Hint, Value string
	// Options make it a menu.
	Options []Option

	get func(config.Flags) string
	set func(*config.Flags, string) error
}

const (
	scopeTerm   = "scope"
	scopeAnswer = "scope.answer"
)

var terms = []Term{
	{
		Key: "max_age", Label: "Hold stock that is older than", Hint: "26h suits a daily upload, and 8d a weekly one.",
		get: func(f config.Flags) string {
			if f.MaxAge == 0 {
				return ""
			}
			return f.MaxAge.String()
		},
		set: func(f *config.Flags, text string) error {
			if f.MaxAge = 0; text != "" && (f.MaxAge.UnmarshalText([]byte(text)) != nil || f.MaxAge <= 0) {
				return errors.New("write a length of time, such as 26h or 8d")
			}
			return nil
		},
	},
	number("lead_time", "Lead time", "Such as 14 days, for items that no file gives one for.",
		func(f *config.Flags) *schemas.Number { return &f.LeadTime }, func(text string) (schemas.Number, error) { return app.ReadDays(text, 0) }),
	number("review", "Time between orders", "7 days, unless a file says otherwise.",
		func(f *config.Flags) *schemas.Number { return &f.Review }, func(text string) (schemas.Number, error) { return app.ReadDays(text, 1) }),
	number("service_level", "Service level", "The chance of not running out between orders: 95% if blank.",
		func(f *config.Flags) *schemas.Number { return &f.ServiceLevel }, app.ReadServiceLevel),
	number("reorder_point", "Reorder point", "For items that have none. With sales, leave it blank.",
		func(f *config.Flags) *schemas.Number { return &f.ReorderPoint }, app.ReadLevel),
	menu("levels", "Order from", func(f *config.Flags) *schemas.Basis { return &f.Basis },
		Option{"Levels, or else the forecast", ""}, Option{"The forecast, for every item", string(schemas.ForecastLevels)}, Option{"Levels only", string(schemas.TypedLevels)}),
	menu(scopeTerm, "With several locations, plan", func(f *config.Flags) *config.Scope { return &f.Scope },
		Option{"As the files show", ""}, Option{"Each location", string(config.ScopeLocation)}, Option{"Their total", string(config.ScopeTotal)}),
}

func number(key, label, hint string, in func(*config.Flags) *schemas.Number, read func(string) (schemas.Number, error)) Term {
	return Term{
		Key: key, Label: label, Hint: hint, get: func(f config.Flags) string { return string(*in(&f)) },
		set: func(f *config.Flags, text string) (err error) {
			var n schemas.Number
			if text != "" {
				n, err = read(text)
			}
			if err == nil {
				*in(f) = n
			}
			return err
		},
	}
}

func menu[T ~string](key, label string, in func(*config.Flags) *T, options ...Option) Term {
	return Term{
		Key: key, Label: label, Options: options, get: func(f config.Flags) string { return string(*in(&f)) },
		set: func(f *config.Flags, text string) error {
			for _, option := range options {
				if option.Value == text {
					*in(f) = T(text)
					return nil
				}
			}
			return errors.New("choose one from the menu")
		},
	}
}

// readTerms lays what has been typed over what the source remembers.
func (r *reviewer) readTerms() {
	// Nobody uploads every half hour, and the page shows this before the first list.
	if r.remembered.File == "" && cmp.Or(r.App.Config.MaxAge, config.DefaultMaxAge) == config.DefaultMaxAge {
		r.remembered.MaxAge = config.DailyMaxAge
	}
	for _, t := range terms {
		t.Value = t.get(r.remembered)
		if text, typed := r.draft.terms[t.Key]; typed {
			if err := t.set(&r.remembered, text); err != nil {
				r.Problems, r.ShowTerms = append(r.Problems, fmt.Sprintf("%s: %s.", t.Label, err)), true
			}
			t.Value = text
		}
		r.Terms = append(r.Terms, t)
	}
}
