package web

import (
	"net/http"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/worklist"
)

// actions lists what planners have lately done, for when its notice has gone.
func (s *server) actions(w http.ResponseWriter, r *http.Request) (err error) {
	var v struct {
		frame
		Rows []ledger.Action
	}
	if v.frame, err = s.frame(r, ordered.tab, "Recent changes"); err != nil {
		return err
	}
	if v.Rows, err = s.Worklist.Ledger.Actions(r.Context(), pageSize); err != nil {
		return err
	}
	return s.render(w, http.StatusOK, "actions.html", v)
}

func (s *server) undo(r *http.Request) (said notice, err error) {
	var id ledger.ActionID
	// With no ID, Undo would reverse the newest action of everyone who shares the page's name.
	if id.UnmarshalText([]byte(r.PostForm.Get("undo"))) != nil || id == 0 {
		return said, refuse(http.StatusBadRequest, "The form does not say what to undo.")
	}
	result, err := s.Worklist.Undo(r.Context(), id, worklist.Signature{Who: s.who(r)})
	err = said.report(result, err, nil, s.Zone)
	return said, err
}
