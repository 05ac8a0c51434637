package cli

import (
	"errors"
	"fmt"

	"go.temporal.io/sdk/temporal"

	"github.com/replenish/replenish/activities"
	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/temporal/connect"
	"github.com/replenish/replenish/internal/temporal/embedded"
	"github.com/replenish/replenish/internal/worklist"
)

// The exit codes.
const (
	exitDone       = 0 // holds included
	exitUnfinished = 1
	exitUsage      = 2 // also configuration, or an unreadable file
	exitHeld       = 3
)

var (
	errInterrupted = errors.New("stopped. Nothing is lost: the next command carries on from here")
	errHeld        = errors.New("--fail-on-hold")
)

// usage marks an error as the user's to correct.
func usage(err error) error {
	if err == nil {
		return nil
	}
	return config.InputError{Err: err}
}

func usagef(format string, args ...any) error { return usage(fmt.Errorf(format, args...)) }

func is[T error](err error) bool {
	_, ok := errors.AsType[T](err)
	return ok
}

func exitCode(err error) int {
	switch {
	case errors.Is(err, errHeld):
		return exitHeld
	case is[config.InputError](err), is[embedded.AddressError](err), is[connect.InUseError](err), activities.Is(err, activities.BadInput),
		errors.Is(err, config.ErrUnknownSource), worklist.Refused(err):
		return exitUsage
	default:
		return exitUnfinished
	}
}

// messageOf leaves out the workflow and activity that Temporal wraps around a failure.
func messageOf(err error) string {
	if failure, ok := errors.AsType[*temporal.ApplicationError](err); ok {
		return failure.Message()
	}
	if temporal.IsCanceledError(err) || temporal.IsTerminatedError(err) {
		return "the sweep was stopped in Temporal before it finished; the decisions it made are kept"
	}
	return err.Error()
}
