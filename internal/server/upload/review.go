package upload

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/replenish/replenish/internal/app"
	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/demand"
	"github.com/replenish/replenish/internal/present"
	"github.com/replenish/replenish/schemas"
)

// Review is what a draft's files were read as, and what stands in the way of using them.
type Review struct {
	Draft  DraftID
	Source schemas.SourceName
	Files  []*Report
	// Questions and Problems are about no one file. Warnings say what will be held.
	Questions []Question
	Problems  []string
	Warnings  []string
	// Changed counts the items whose levels were set on the page, which no file replaces.
	Changed int
	// Removed are the kinds that the source will stop using.
	Removed   []config.FileKind
	Terms     []Term
	ShowTerms bool
}

// Ready reports whether the files can be used.
func (r *Review) Ready() bool {
	return len(r.Questions)+len(r.Problems) == 0 && !slices.ContainsFunc(r.Files, (*Report).stuck)
}

// NeedsFile reports whether another file is the likely way on, for something that is wrong with no one file.
func (r *Review) NeedsFile() bool {
	return len(r.Problems)+len(r.Warnings) > 0 && !r.ShowTerms
}

// reviewer reads a draft once.
type reviewer struct {
	*Inbox
	*Review
	draft *draft
	who   string

	remembered config.Flags
	// uploads are today's files as they are being read, with their columns.
	uploads map[config.FileKind]config.Upload
	asOf    string
	sales   *demand.Sales
	// unusual is set by whatever a planner should see before the files are used.
	unusual  bool
	prepared app.Prepared
}

func (r *reviewer) routine() bool { return !r.unusual && len(r.Files) > 0 && len(r.Removed) == 0 }

func (r *reviewer) review(ctx context.Context) (err error) {
	if r.remembered, err = r.App.Remembered(ctx, r.Source); err != nil {
		return err
	}
	r.readTerms()
	r.uploads = map[config.FileKind]config.Upload{}
	for _, kind := range Kinds {
		if r.draft.removed[kind] {
			r.Removed = append(r.Removed, kind)
		}
		if f := r.draft.files[kind]; f != nil {
			r.Files = append(r.Files, &Report{Kind: kind, Name: f.name})
			r.uploads[kind] = config.Upload{Kind: kind, Name: f.name, Path: f.path, Who: r.who, At: r.App.Worklist.Now().UTC()}
		}
	}
	if r.remembered.File == "" && r.draft.files[config.StockFile] == nil {
		r.Problems = append(r.Problems, "Add the stock file: the others are read against it.")
		return nil
	}
	for _, report := range r.Files {
		if err := r.read(ctx, r.draft.files[report.Kind], report); err != nil {
			return err
		}
	}
	if !r.Ready() {
		return nil
	}
	return r.check(ctx)
}

// flags are what run would have been given for these files, over what the source remembers.
func (r *reviewer) flags() config.Flags {
	stock, levels, orders := r.uploads[config.StockFile], r.uploads[config.LevelsFile], r.uploads[config.OrdersFile]
	pathOf := func(kind config.FileKind) string {
		if r.draft.removed[kind] {
			return config.NoValue
		}
		return r.uploads[kind].Path
	}
	given := config.Flags{
		File: stock.Path, FileFormat: stock.Format, AsOf: r.asOf,
		PolicyFile: pathOf(config.LevelsFile), PolicyColumns: levels.Format.Columns, SuppliersFile: pathOf(config.SuppliersFile),
		InputFlags: config.InputFlags{Orders: pathOf(config.OrdersFile), OrdersColumns: orders.Format.Columns},
	}
	if sales, ok := r.uploads[config.SalesFile]; ok || r.draft.removed[config.SalesFile] {
		given.Demand = map[config.Channel]string{sales.Channel: pathOf(config.SalesFile)}
	}
	flags := given.Over(r.remembered)
	if levels.Path != "" {
		flags.PolicyMemory.DecimalFor = nil // it has a format of its own
	}
	flags.Uploads = slices.DeleteFunc(slices.Clone(flags.Uploads), func(old config.Upload) bool {
		today, ok := r.uploads[old.Kind]
		return ok && today.Channel == old.Channel || r.draft.removed[old.Kind]
	})
	for _, kind := range Kinds {
		if today, ok := r.uploads[kind]; ok {
			today.Format.Columns = nil
			flags.Uploads = append(flags.Uploads, today)
		}
	}
	return flags
}

func (r *reviewer) trusts(kind config.FileKind) bool {
	return r.draft.files[kind] != nil && r.draft.files[kind].trusted
}

// check sets the files against each other and against the ledger, as run does.
func (r *reviewer) check(ctx context.Context) (err error) {
	r.prepared, err = r.App.Check(ctx, r.Source, r.flags(), schemas.Once{Confirm: r.trusts(config.StockFile)})
	if err != nil {
		return r.refuse(ctx, config.StockFile, err)
	}
	if err := r.weighStock(ctx); err != nil || !r.Ready() {
		return err
	}
	in := app.Inputs{TrustSales: r.trusts(config.SalesFile), TrustOrders: r.trusts(config.OrdersFile)}
	if r.sales != nil {
		in.Uploaded = map[config.Channel]*demand.Sales{r.uploads[config.SalesFile].Channel: r.sales}
	}
	salesErr, ordersErr := r.App.CheckInputs(ctx, &r.prepared, in)
	if err := cmp.Or(r.refuse(ctx, config.SalesFile, salesErr), r.refuse(ctx, config.OrdersFile, ordersErr)); err != nil || !r.Ready() {
		return err
	}
	r.prepared.Tie()
	return r.warn(ctx)
}

// refuse shows a mistake of the planner's, and returns any other error.
func (r *reviewer) refuse(ctx context.Context, kind config.FileKind, err error) error {
	if _, mistake := errors.AsType[config.InputError](err); !mistake {
		return err
	}
	return r.question(ctx, kind, err)
}

// weighStock asks about a file that would be held as a whole, or would put back older stock.
func (r *reviewer) weighStock(ctx context.Context) error {
	f, export := r.draft.files[config.StockFile], r.prepared.Survey.Export
	if f == nil || f.trusted {
		return nil
	}
	doubt, at := r.prepared.Survey.Doubt.Detail, cmp.Or(export.Stamp.AsOf, export.Table.Version.Modified)
	// A browser gives times in milliseconds, so the same file may have been a moment newer on disk.
	newer, err := r.App.Ledger.ExportedBetween(ctx, r.Source, at.Add(time.Second), r.App.Worklist.Now().AddDate(1, 0, 0))
	if newer {
		doubt += " It is from " + r.when(at) + ", and a later export has been read already."
	}
	if doubt != "" {
		r.ask(f.kind, confirmation(f.kind, doubt))
	}
	return err
}

func (r *reviewer) report(kind config.FileKind) *Report {
	if i := slices.IndexFunc(r.Files, func(f *Report) bool { return f.Kind == kind }); i >= 0 {
		return r.Files[i]
	}
	return nil
}

func (r *reviewer) ask(kind config.FileKind, q Question) {
	r.report(kind).Questions = append(r.report(kind).Questions, q)
}

func (r *reviewer) when(t time.Time) string {
	return present.When(t, r.Zone) + " (" + present.Relative(t, r.App.Worklist.Now()) + ")"
}
