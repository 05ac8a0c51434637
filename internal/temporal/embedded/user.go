package embedded

import (
	"os/user"

	"github.com/replenish/replenish/internal/temporal/embedded/standin"
)

// The server will not start unless it can name the process's user, and a container's user ID often has
// no passwd entry. Go then makes do with USER and HOME, and keeps its first answer for good, so their
// stand-ins are needed only until now. A build with cgo makes do with nothing.
var errNoUser = func() error {
	defer standin.Remove()
	_, err := user.Current()
	return err
}()
