package web

import (
	"cmp"
	"errors"
	"net/http"
	"strconv"
	"strings"

	"github.com/replenish/replenish/internal/app"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/present"
	"github.com/replenish/replenish/internal/present/phrase"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/schemas"
)

// levelField is one level that a planner can set. Value is hers, and Files what it has without that.
type levelField struct {
	Name, Label  string
	Value, Files string

	in   func(*schemas.OwnLevels) *schemas.Number
	read func(string) (schemas.Number, error)
}

var levelFields = []levelField{
	{Name: "reorder_point", Label: "Reorder point", in: func(l *schemas.OwnLevels) *schemas.Number { return &l.ReorderPoint }, read: app.ReadLevel},
	{Name: "order_up_to", Label: "Order up to", in: func(l *schemas.OwnLevels) *schemas.Number { return &l.OrderUpTo }, read: app.ReadLevel},
	{Name: "order_quantity", Label: "Or in lots of", in: func(l *schemas.OwnLevels) *schemas.Number { return &l.OrderQuantity }, read: app.ReadLevel},
	{
		Name: "lead_time_days", Label: "Lead time in days", in: func(l *schemas.OwnLevels) *schemas.Number { return &l.LeadTimeDays },
		read: func(text string) (schemas.Number, error) { return app.ReadDays(text, 0) },
	},
	{Name: "service_level", Label: "Service level", in: func(l *schemas.OwnLevels) *schemas.Number { return &l.ServiceLevel }, read: app.ReadServiceLevel},
}

// levelsForm is the part of an item's page that changes its levels.
type levelsForm struct {
	Fields []levelField
	// Change is the one in force. Its ID is 0 if there is none.
	Change   ledger.Mark
	Words    string
	Who, Why string
	// Named is set if the browser signed in with a name. Open is set after a refusal, and for an item that lacks a level.
	Named, Open bool
}

// levelsForm keeps what was typed, if that has just been refused.
func (s *server) levelsForm(r *http.Request, x *present.Explanation, said *notice) *levelsForm {
	if !x.Current() {
		return nil
	}
	name, _, _ := r.BasicAuth()
	files, reason := worklist.FileLevels(x.Decision), x.Decision.Reason
	f := &levelsForm{Change: worklist.OwnLevels(x.Marks), Named: name != "", Open: reason == schemas.NoLeadTime || reason == schemas.NoPolicy}
	f.Words = present.LevelWords(f.Change.Levels, files)
	for _, field := range levelFields {
		field.Value, field.Files = string(*field.in(&f.Change.Levels)), string(*field.in(&files))
		if said != nil && said.levels != nil {
			field.Value, f.Who, f.Why, f.Open = said.levels.Get(field.Name), said.levels.Get("who"), said.levels.Get("why"), true
		}
		if field.Name != "service_level" || field.Value != "" || x.Decision.FromForecast() {
			f.Fields = append(f.Fields, field)
		}
	}
	return f
}

// setLevels changes an item's levels or gives it back its files', and has it decided again.
func (s *server) setLevels(r *http.Request) (said notice, err error) {
	ctx, form := r.Context(), r.PostForm
	e, err := s.entry(ctx, form.Get("only"))
	if err != nil {
		return said, err
	}
	var levels schemas.OwnLevels
	for _, field := range levelFields {
		text := strings.TrimSpace(form.Get(field.Name))
		if text == "" || form.Has("remove") {
			continue
		}
		if *field.in(&levels), err = field.read(text); err != nil {
			said.Refused = append(said.Refused, field.Label+": "+err.Error()+".")
		}
	}
	if said.Refused == nil {
		name, _, _ := r.BasicAuth()
		by := worklist.Signature{Who: cmp.Or(name, strings.TrimSpace(form.Get("who")), s.Who), Why: strings.TrimSpace(form.Get("why"))}
		seen, _ := strconv.ParseInt(form.Get("seen"), 10, 64) // an item with no change has none
		if err := s.Worklist.SetLevels(ctx, e, levels, ledger.MarkID(seen), by); worklist.Refused(err) {
			said.Refused = []string{phrase.Upper(strings.TrimPrefix(err.Error(), e.Item.String()+": ")) + "."}
			if errors.Is(err, worklist.ErrLevelsMoved) {
				return said, nil
			}
		} else if err != nil {
			return said, err
		}
	}
	if said.Refused != nil {
		said.levels = form
		return said, nil
	}
	checked, err := s.checkAgain(r)
	if err != nil {
		return said, err
	}
	if said.Done = "Changed the levels of " + e.Item.String() + ". "; levels == (schemas.OwnLevels{}) {
		said.Done = e.Item.String() + " has the levels of its files again. "
	}
	now, err := s.entry(ctx, form.Get("only"))
	if err == nil && now.Decision != e.Decision && checked.Refused == nil {
		said.Done += "Decided again: " + phrase.Lower(present.Verdict(now.Reason, now.Quantity)) + "."
	} else {
		said.Done += "It has not been decided again yet; reload in a moment, or press Check again."
	}
	return said, err
}

type changedView struct {
	frame
	Changes []changedLevels
}

type changedLevels struct {
	ledger.Relevelled
	Words string
}

// changedLevels lists the changes in force, since each hides what later files say.
func (s *server) changedLevels(w http.ResponseWriter, r *http.Request) error {
	all, err := s.Worklist.Ledger.Relevelled(r.Context(), "")
	if err != nil {
		return err
	}
	var v changedView
	for _, change := range all {
		v.Changes = append(v.Changes, changedLevels{change, present.LevelWords(change.Levels, schemas.OwnLevels{})})
	}
	if v.frame, err = s.frame(r, "", "Changed levels"); err != nil {
		return err
	}
	return s.render(w, http.StatusOK, "changed levels", v)
}
