package cli

import (
	"cmp"
	"log/slog"
	"net"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/replenish/replenish/internal/cli/demo"
	"github.com/replenish/replenish/internal/temporal/connect"
)

func (c *cli) demo() *cobra.Command {
	var (
		o     demo.Options
		files bool
	)
	command := &cobra.Command{
		Use:   "demo",
		Short: "Play the reference example for real, then a sample catalogue",
		Long: `Runs in a temporary folder, with an embedded Temporal and no key. On a terminal it then leaves the
planner's page and Temporal UI up until Ctrl-C.`,
		Example: "  replenish demo\n  replenish demo --files",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) (err error) {
			if files {
				names, err := demo.WriteSample(".")
				if err == nil {
					c.print("Wrote %s, an invented shop's exports as of today. Try:", strings.Join(names, ", "))
					c.print("  %s", demo.SampleCommand)
				}
				return err
			}
			if o.Dir, err = os.MkdirTemp("", "replenish-demo-"); err != nil {
				return err
			}
			defer func() { _ = os.RemoveAll(o.Dir) }()
			o.Terminal, o.Log = c.terminal(c.out), c.logger(slog.LevelError)
			o.Stay = o.Stay || (isTerminal(c.in) && isTerminal(c.out))
			o.PageAddress = cmp.Or(o.PageAddress, orFreePort(defaultListen))
			o.UIAddress = cmp.Or(o.UIAddress, orFreePort(connect.DefaultUIAddress))
			return demo.Play(command.Context(), o)
		},
	}
	flags := command.Flags()
	flags.BoolVar(&files, "files", false, "only write the sample's stock, sales, orders and levels into this folder")
	flags.BoolVar(&o.Stay, "stay", false, "leave the UIs up even when not on a terminal")
	flags.StringVar(&o.PageAddress, "listen", "", "the page's `ADDRESS` (default "+defaultListen+", or a free port)")
	flags.StringVar(&o.UIAddress, "ui-listen", "", "Temporal UI's `ADDRESS` (default "+connect.DefaultUIAddress+", or a free port)")
	return command
}

func orFreePort(address string) string {
	listener, err := net.Listen("tcp", address)
	if err != nil || listener.Close() != nil {
		return anyFreePort
	}
	return address
}
