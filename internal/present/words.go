// Package present has the words that the terminal, exports, the web page and alerts share: where an
// item stands, why it was decided so, and how each source is doing.
package present

import (
	"cmp"
	"net/url"
	"strings"
	"time"

	"github.com/replenish/replenish/internal/present/phrase"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/schemas"
)

// When spells a time with its zone. A nil zone is the machine's.
func When(t time.Time, zone *time.Location) string {
	return t.In(cmp.Or(zone, time.Local)).Format("2006-01-02 15:04 MST")
}

// Day spells a time's date with its zone, without which midnight can read as the day before.
func Day(t time.Time, zone *time.Location) string {
	return t.In(cmp.Or(zone, time.Local)).Format("2006-01-02 MST")
}

// Relative says how far a time is from now, such as "5 minutes ago" or "in 3 days".
func Relative(t, now time.Time) string {
	if t.After(now) {
		return "in " + schemas.Spoken(t.Sub(now))
	}
	return schemas.Spoken(now.Sub(t)) + " ago"
}

// Age says how old an entry's stock is now, or nothing when no stock was read.
func Age(e worklist.Entry) string {
	switch {
	case e.AsOf.IsZero():
		return ""
	case e.Age < 0:
		return schemas.Spoken(-e.Age) + " ahead"
	default:
		return schemas.Spoken(e.Age)
	}
}

// Verdict says in a few words what a decision was.
func Verdict(reason schemas.Reason, quantity schemas.Number) string {
	switch meaning := reason.Meaning(); meaning.Outcome {
	case schemas.Accept:
		return "Prepare " + string(quantity)
	case schemas.Hold:
		return "Held: " + phrase.Lower(meaning.Title)
	default:
		return meaning.Title
	}
}

// Links says where Temporal UI is.
type Links struct {
	// UI is its base URL, or empty when that is not known.
	UI        string
	Namespace string
	// Running is false when nothing serves the UI now.
	Running bool
}

// Workflow returns the address of a workflow's page, if the UI's is known.
func (l Links) Workflow(id schemas.WorkflowID) string {
	if l.UI == "" {
		return ""
	}
	return l.Workflows() + "/" + url.PathEscape(string(id))
}

// Workflows returns the address of the list of workflows, if the UI's is known.
func (l Links) Workflows() string {
	if l.UI == "" {
		return ""
	}
	return strings.TrimSuffix(l.UI, "/") + "/namespaces/" + url.PathEscape(cmp.Or(l.Namespace, "default")) + "/workflows"
}
