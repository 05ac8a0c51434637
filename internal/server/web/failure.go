package web

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/worklist"
)

// handler answers a request, or returns why it could not.
type handler func(http.ResponseWriter, *http.Request) error

// refusal is an error whose words are meant for whoever asked.
type refusal struct {
	status  int
	message string
}

func (r refusal) Error() string { return r.message }

func refuse(status int, format string, args ...any) error {
	return refusal{status, fmt.Sprintf(format, args...)}
}

// refusalOf says what to answer. The words of an unexpected error go to the log instead.
func (s *server) refusalOf(r *http.Request, err error) refusal {
	if refused, ok := errors.AsType[refusal](err); ok {
		return refused
	}
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return refusal{http.StatusRequestEntityTooLarge, "The request's body is larger than 1 MiB."}
	}
	if errors.Is(err, config.ErrUnknownSource) || errors.Is(err, worklist.ErrUnknownItem) || errors.Is(err, ledger.ErrNotFound) {
		return refusal{http.StatusNotFound, reworded(err.Error())}
	}
	if r.Context().Err() == nil {
		s.Log.ErrorContext(r.Context(), "a request failed", "route", r.Pattern, "error", err)
	}
	return refusal{http.StatusInternalServerError, "The ledger could not be read or written. The log of replenish serve says why."}
}

func unknownAddress(http.ResponseWriter, *http.Request) error {
	return refuse(http.StatusNotFound, "There is no page at this address.")
}
