// Package cli is the replenish command: flags in, results on standard output, and everything else
// on standard error.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/replenish/replenish/internal/app"
	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/version"
	"github.com/replenish/replenish/schemas"
)

// Main runs a command line and returns its exit code.
func Main(args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// A second Ctrl-C ends the process at once, which loses nothing either.
	context.AfterFunc(ctx, stop)

	c := &cli{args: args, in: os.Stdin, out: os.Stdout, err: os.Stderr, interrupted: ctx.Done()}
	root := c.root()
	root.SetArgs(args)
	command, err := root.ExecuteContextC(ctx)
	if err == nil {
		return exitDone
	}
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok && unknown.GetSpecifiedShortnames() != "" && strings.Contains(command.Use, "SKU") {
		err = fmt.Errorf("%w; a SKU that starts with a dash goes last, after --", err)
	}
	if !c.started {
		err = usagef("%w (see %s --help)", err, command.CommandPath())
	}
	if full := app.CheckRoom(c.dataDir); full != nil && exitCode(err) == exitUnfinished {
		err = fmt.Errorf("%w. Make room, and the next command carries on from here (%s)", full, messageOf(err))
	}
	if ctx.Err() != nil {
		err = errInterrupted
	}
	c.say("replenish: %s", messageOf(err))
	return exitCode(err)
}

// cli is what every command shares.
type cli struct {
	args         []string
	in, out, err *os.File
	interrupted  <-chan struct{}
	// started is set once cobra has accepted the command line.
	started bool

	configFile, dataDir string
	source              string
	format              format
	output              string
	verbose             bool
	flagSet             func(name string) bool
}

func (c *cli) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "replenish",
		Short: "Tells an inventory planner what to reorder, and can prove why",
		Long: `replenish reads stock, recommends what to reorder, and checks each recommendation against its
evidence. What rests on stale, foreign or missing evidence is held until fresh stock arrives.
It never places an order.`,
		Example: `  replenish demo
  replenish run stock.csv --as-of saved --policy min-max.xlsx
  replenish list --open --output orders.xlsx
  replenish explain SKU-17`,
		Version:       version.String(),
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRunE: func(command *cobra.Command, _ []string) error {
			c.flagSet = command.Flags().Changed
			if err := cmp.Or(command.ValidateRequiredFlags(), command.ValidateFlagGroups()); err != nil {
				return err
			}
			c.started = true
			return nil
		},
	}
	flags := root.PersistentFlags()
	flags.StringVar(&c.configFile, "config", config.DefaultFile, "the configuration `FILE`")
	flags.StringVar(&c.dataDir, "data", config.DefaultData, "the data folder, `DIR`")
	flags.StringVar(&c.source, "source", "", "the `NAME` of one source")
	flags.Var(choice(&c.format, table, jsonLines, csvFile, xlsxFile), "format", "table, json, csv or xlsx (default: by --output's ending, else table)")
	flags.StringVarP(&c.output, "output", "o", "", "write the result to `FILE`")
	flags.BoolVar(&c.verbose, "verbose", false, "log everything, Temporal's own messages included")

	for _, group := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{"Planning:", []*cobra.Command{c.demo(), c.run(), c.suppliers(), c.list(), c.explain(), c.forecast(), c.backtest(), c.take(), c.orders(), c.snooze(), c.forget(), c.undo(), c.notify()}},
		{"Running it:", []*cobra.Command{c.init(), c.doctor(), c.serve(), c.worker(), c.mcp(), c.inventory(), c.status(), c.verify(), c.prune()}},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, command := range group.commands {
			command.GroupID = group.title
			root.AddCommand(command)
			completeChoices(command)
		}
	}
	cobra.EnableCommandSorting = false
	completeChoices(root)
	_ = root.RegisterFlagCompletionFunc("source", c.completeSources)
	return root
}

// say writes a line to standard error. It may quote outside text, so each line is made printable.
func (c *cli) say(format string, args ...any) {
	for line := range strings.SplitSeq(fmt.Sprintf(format, args...), "\n") {
		_, _ = fmt.Fprintln(c.err, schemas.Printable(line))
	}
}

// print writes one line of a result that is plain words.
func (c *cli) print(format string, args ...any) {
	_, _ = fmt.Fprintln(c.out, schemas.Printable(fmt.Sprintf(format, args...)))
}

func (c *cli) sourceName() schemas.SourceName { return schemas.SourceName(c.source) }

// loadConfig reads the configuration. Only one that was asked for by name has to exist.
func (c *cli) loadConfig() (*config.Config, error) {
	loaded, err := config.Load(c.configFile)
	if errors.Is(err, fs.ErrNotExist) && c.configFile == config.DefaultFile && (c.flagSet == nil || !c.flagSet("config")) {
		return config.Empty(), nil
	}
	return loaded, usage(err)
}

// ledgerUse says what a command does about a ledger that does not exist yet.
type ledgerUse bool

const (
	existing ledgerUse = false
	creating ledgerUse = true
)

// withApp opens the configuration and the ledger around a command. Such a command logs only what
// keeps it from finishing.
func (c *cli) withApp(ctx context.Context, use ledgerUse, do func(*app.App) error) error {
	return c.withLoggingApp(ctx, use, c.logger(slog.LevelError), do)
}

func (c *cli) withLoggingApp(ctx context.Context, use ledgerUse, log *slog.Logger, do func(*app.App) error) (err error) {
	loaded, err := c.loadConfig()
	if err != nil {
		return err
	}
	if use == existing && !ledger.Exists(c.dataDir, loaded.Ledger) {
		return usagef("there are no decisions in %s yet; start with: replenish run FILE", c.dataDir)
	}
	a, err := app.Open(ctx, loaded, c.dataDir, log)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, a.Close()) }()
	if _, configured := loaded.Sources[c.sourceName()]; use == existing && c.source != "" && !configured {
		if _, err := a.Ledger.Settings(ctx, c.sourceName()); err != nil {
			return err
		}
	}
	return do(a)
}

// logger writes text for a person, and JSON when standard error goes to a program.
func (c *cli) logger(level slog.Level) *slog.Logger {
	options := &slog.HandlerOptions{Level: level}
	if c.verbose {
		options.Level = slog.LevelDebug
	}
	if isTerminal(c.err) {
		return slog.New(slog.NewTextHandler(c.err, options))
	}
	return slog.New(slog.NewJSONHandler(c.err, options))
}
