package app

import (
	"errors"
	"fmt"

	"github.com/replenish/replenish/internal/policy"
	"github.com/replenish/replenish/internal/table/notation"
	"github.com/replenish/replenish/schemas"
)

// ReadDays reads a number of days, typed as 14, 14d or 2w.
func ReadDays(text string, least float64) (schemas.Number, error) {
	n, err := new(notation.Numbers).Measures().Read(schemas.Days, text)
	if days := n.Decimal().InexactFloat64(); err != nil || !n.Given() || days < least || days > policy.MaxDays {
		return "", fmt.Errorf("write from %g to %d days, such as 14d or 2w", least, policy.MaxDays)
	}
	return n, nil
}

// ReadServiceLevel reads a chance, typed as 0.95 or 95%.
func ReadServiceLevel(text string) (schemas.Number, error) {
	n, err := new(notation.Numbers).Measures().Read(schemas.Chance, text)
	if level := n.Decimal().InexactFloat64(); err != nil || level <= 0 || level >= 1 {
		return "", errors.New("write a chance between 0 and 1, such as 0.95 or 95%")
	}
	return n, nil
}

// ReadLevel reads a quantity of stock.
func ReadLevel(text string) (schemas.Number, error) {
	n, err := schemas.ParseNumber(text)
	if err != nil || !n.Given() || n.Negative() {
		return "", errors.New("write a number that is not below zero, with no separators, such as 1200 or 2.5")
	}
	return n, nil
}
