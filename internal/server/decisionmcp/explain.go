package decisionmcp

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/replenish/replenish/internal/present"
	"github.com/replenish/replenish/internal/server/exchange"
	"github.com/replenish/replenish/internal/server/mcptool"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/schemas"
)

// name is how a caller names one item.
type name struct {
	SKU      schemas.SKU        `json:"sku"`
	Source   schemas.SourceName `json:"source"`
	Location *string            `json:"location"`
}

var nameProperties = []string{
	fmt.Sprintf(`"sku": {"type": "string", "minLength": 1, "maxLength": %d, "description": "The item's code, as exact text: 007 is not 7."}`, schemas.MaxKeyLength),
	text("source", 50, "The inventory source. Needed only if several have the SKU."),
	text("location", schemas.MaxKeyLength, "Where the stock is. Needed only if the SKU is at several."),
}

// find words its refusals for a caller that has tools, and not commands.
func (s *Server) find(ctx context.Context, n name) (worklist.Entry, error) {
	if err := s.exchange.Worklist.Announce(ctx); err != nil {
		return worklist.Entry{}, err
	}
	found, err := s.exchange.Worklist.Find(ctx, worklist.Name{Source: n.Source, SKU: n.SKU, Location: n.Location})
	verdict := "is at several places"
	if errors.Is(err, worklist.ErrUnknownItem) {
		verdict = "is not there"
		found, err = s.exchange.Worklist.Find(ctx, worklist.Name{SKU: n.SKU})
	} else if len(found) == 1 {
		return found[0], nil
	}
	if errors.Is(err, worklist.ErrUnknownItem) {
		return worklist.Entry{}, exchange.Refuse(schemas.RefusedNotFound, "There is no SKU %q. SKUs are exact text; the lists' search finds part of one, or of a name.", n.SKU)
	} else if err != nil {
		return worklist.Entry{}, err
	}
	var places []string
	for _, e := range found[:min(len(found), maxLines)] {
		places = append(places, fmt.Sprintf("source %q and location %q", e.Source, e.Location))
	}
	return worklist.Entry{}, exchange.Refuse(schemas.RefusedInvalid, "The SKU %q %s. Give one of: %s.", n.SKU, verdict, strings.Join(places, "; "))
}

type explanation struct {
	Item     item     `json:"item"`
	Verdict  string   `json:"verdict" jsonschema:"What was decided, before any takes. The item's to_order allows for those."`
	Argument []point  `json:"argument" jsonschema:"From the stock to the recommendation, step by step."`
	Checks   []check  `json:"checks"`
	History  []step   `json:"history" jsonschema:"The latest decisions, newest first."`
	Deeds    []string `json:"planner_actions" jsonschema:"The latest takes, snoozes and the like, newest first."`
}

type point struct {
	Label   string   `json:"label"`
	Lines   []string `json:"lines"`
	Quote   string   `json:"quote,omitempty" jsonschema:"Someone else's words, which are not vouched for."`
	QuoteBy string   `json:"quote_by,omitempty"`
}

type check struct {
	Name  schemas.CheckName  `json:"name"`
	Claim string             `json:"claim"`
	State schemas.CheckState `json:"state" jsonschema:"established, failed, unresolved or not_reached."`
}

type step struct {
	Decision  schemas.DecisionID `json:"decision_id"`
	DecidedAt time.Time          `json:"decided_at"`
	Reason    schemas.Reason     `json:"reason"`
	Position  schemas.Number     `json:"position"`
	Quantity  schemas.Number     `json:"quantity"`
}

func (s *Server) addExplain() {
	add(s, mcptool.Tool{
		Name: "explain_item", Title: "Explain one item", Input: object([]string{"sku"}, nameProperties...),
		Description: "Says why one item is or is not to be ordered, or is held: its stock, levels, arithmetic, checks and recent history.",
	}, s.explain)
}

func (s *Server) explain(ctx context.Context, n name) (out explanation, err error) {
	e, err := s.find(ctx, n)
	if err != nil {
		return out, err
	}
	x, err := present.Explain(ctx, s.exchange.Worklist, e, e.Decision, present.Links{})
	if err != nil {
		return out, err
	}
	out = explanation{Item: s.itemOf(e, x.Decision), Verdict: x.Verdict(), Deeds: []string{}}
	for _, p := range x.Argument(s.exchange.Zone) {
		out.Argument = append(out.Argument, point{p.Label, p.Lines, p.Quote, p.QuoteBy})
	}
	for _, stage := range x.Stages {
		for _, c := range stage.Checks {
			out.Checks = append(out.Checks, check{c.Name, c.Claim, c.State})
		}
	}
	for _, h := range x.History[:min(len(x.History), maxLines)] {
		out.History = append(out.History, step{h.ID, h.DecidedAt, h.Reason, h.Position, h.Quantity})
	}
	for _, mark := range x.Marks[:min(len(x.Marks), maxLines)] {
		out.Deeds = append(out.Deeds, present.When(mark.MadeAt, s.exchange.Zone)+": "+present.Deed(mark, s.exchange.Zone))
	}
	return out, nil
}
