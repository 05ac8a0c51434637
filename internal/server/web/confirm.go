package web

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/replenish/replenish/internal/present"
	"github.com/replenish/replenish/schemas"
)

// confirm believes a source that is in doubt. The planner vouches only for the doubt that was shown.
func (s *server) confirm(r *http.Request) (notice, error) {
	source := schemas.SourceName(r.PostForm.Get("source"))
	statuses, err := present.Statuses(r.Context(), s.Worklist, s.Config)
	i := slices.IndexFunc(statuses, func(s present.SourceStatus) bool { return s.Source == source })
	switch {
	case err != nil || i < 0 || statuses[i].Doubt == "":
		return notice{Done: "Nothing is held for that cause any more."}, err
	case statuses[i].Doubt != r.PostForm.Get("doubt"):
		return notice{Refused: []string{"The source's figures have changed since this page was shown. Now: " + statuses[i].Doubt}}, nil
	}
	ctx, cancel := context.WithTimeout(r.Context(), checkPatience)
	defer cancel()
	switch err := s.Confirm(ctx, source); {
	case err == nil:
		return notice{Done: "Read " + string(source) + " again, and believed its figures."}, nil
	case errors.Is(err, context.DeadlineExceeded):
		return notice{Done: "The stock is being read again, and will be believed. Reload in a moment to see the result."}, nil
	default:
		return notice{Refused: []string{schemas.Printable(err.Error())}}, nil
	}
}
