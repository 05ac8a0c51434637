package link

import (
	"time"

	"github.com/replenish/replenish/schemas"
)

// Failure is a call that brought no result.
type Failure struct {
	schemas.Fault
	// Transient says that a retry could help, after RetryAfter if the server named a time.
	Transient  bool
	RetryAfter time.Duration
	// Down says that any other call would fail in the same way just now.
	Down bool

	lost           bool // The session ended, perhaps through no fault of this call.
	sessionIsSound bool
	notStreamable  bool // The address takes no POST, as with the older HTTP transport.
}

func (f *Failure) Error() string { return f.Detail }

func unavailable(format string, args ...any) *Failure {
	return &Failure{Fault: schemas.Faultf(schemas.SourceUnavailable, format, args...), Transient: true}
}

// shutOut is a source that stays unavailable until a person acts.
func shutOut(format string, args ...any) *Failure {
	return &Failure{Fault: schemas.Faultf(schemas.SourceUnavailable, format, args...)}
}

func broken(format string, args ...any) *Failure {
	return &Failure{Fault: schemas.Faultf(schemas.SourceProtocolError, format, args...)}
}

func closed() *Failure {
	failure := unavailable("The connection to the source was closed.")
	failure.Down = true
	return failure
}

func tooLarge() *Failure {
	return broken("The answer is larger than %d MiB. Ask for fewer rows a call.", schemas.MaxJSONBytes>>20)
}
