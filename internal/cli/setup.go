package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"github.com/replenish/replenish/examples"
	"github.com/replenish/replenish/internal/cli/doctor"
	"github.com/replenish/replenish/schemas"
)

func (c *cli) init() *cobra.Command {
	return &cobra.Command{
		Use:     "init",
		Short:   "Write a commented configuration",
		Example: "  replenish init",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			file, err := os.OpenFile(c.configFile, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
			if errors.Is(err, fs.ErrExist) {
				return usagef("%s exists already, and was left as it is; name another with --config", c.configFile)
			}
			if err != nil {
				return usage(err)
			}
			_, err = file.Write(examples.Configuration)
			if err = cmp.Or(err, file.Close()); err == nil {
				c.print("Wrote %s. Describe your source in it, then try: replenish doctor", c.configFile)
			}
			return err
		},
	}
}

func (c *cli) doctor() *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Try each connection, and say what to fix",
		Long: `Connects to each source, names its edition and tools, shows five mapped rows, looks one up as
evidence and makes one model call. It decides nothing and stores nothing.`,
		Example: "  replenish doctor --source erp",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			loaded, err := c.loadConfig()
			if err != nil {
				return err
			}
			problems, err := doctor.Examine(command.Context(), loaded, c.dataDir, c.sourceName(), c.out)
			if err == nil && problems > 0 {
				return fmt.Errorf("%s to fix", schemas.Count(problems, "thing"))
			}
			return err
		},
	}
}
