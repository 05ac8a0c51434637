// Purchaser follows replenish's changes, and orders each recommendation exactly once. Either program
// may be killed at any moment. An order here is a file in a folder; yours would go to a supplier.
//
//	go run ./examples/go/purchaser http://127.0.0.1:8080 orders
package main

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"time"

	"github.com/replenish/replenish/client"
	"github.com/replenish/replenish/schemas"
)

// progress is saved in one piece, so the cursor never moves past a recommendation that is not noted.
type progress struct {
	Cursor client.Cursor
	ToTake []schemas.RecommendationID
}

type purchaser struct {
	replenish client.Client
	folder    string
	progress
}

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: purchaser URL FOLDER")
	}
	p := &purchaser{replenish: client.Client{URL: os.Args[1], Token: os.Getenv("REPLENISH_TOKEN")}, folder: os.Args[2]}
	err := p.load()
	for err == nil {
		if err = p.step(context.Background()); client.Temporary(err) {
			log.Print(err, "; trying again")
			time.Sleep(time.Second)
			err = nil
		}
	}
	log.Fatal(err)
}

// step takes what has been noted, and then notes what the next page offers.
func (p *purchaser) step(ctx context.Context) error {
	for ; len(p.ToTake) > 0; p.ToTake = p.ToTake[1:] {
		if err := p.order(ctx, p.ToTake[0]); err != nil {
			return err
		}
	}
	page, err := p.replenish.Changes(ctx, p.Cursor)
	if client.Code(err) == schemas.RefusedCursorGone {
		p.Cursor = ""
		return nil
	} else if err != nil {
		return err
	}
	if page.Next == p.Cursor {
		time.Sleep(time.Second)
		return nil
	}
	for _, change := range page.Changes {
		if change.ToOrder.Given() {
			p.ToTake = append(p.ToTake, change.RecommendationID)
		}
	}
	p.Cursor = page.Next
	return p.save("progress.json", p.progress)
}

// order takes first, and orders what the take says. After a crash the key gives the same take back,
// and the order replaces itself.
func (p *purchaser) order(ctx context.Context, id schemas.RecommendationID) error {
	take, err := p.replenish.Take(ctx, "purchaser/"+string(id), schemas.TakeRequest{RecommendationID: id, Ref: "PO-" + string(id), Who: "purchaser"})
	switch client.Code(err) {
	case schemas.RefusedAlreadyTaken, schemas.RefusedSuperseded, schemas.RefusedHeld, schemas.RefusedNotFound:
		return nil // If it comes to need ordering, a later change says so.
	}
	if err != nil || take.State == schemas.TakeCancelled {
		return err
	}
	log.Printf("ordering %s of %q", take.Quantity, take.Item)
	return p.save(take.Ref+".json", take)
}

func (p *purchaser) load() error {
	saved, err := os.ReadFile(filepath.Join(p.folder, "progress.json"))
	if errors.Is(err, fs.ErrNotExist) {
		return os.MkdirAll(p.folder, 0o700)
	} else if err != nil {
		return err
	}
	return json.Unmarshal(saved, &p.progress)
}

// save writes a whole file or none.
func (p *purchaser) save(name string, value any) error {
	draft, err := os.Create(filepath.Join(p.folder, "draft"))
	if err != nil {
		return err
	}
	if err := errors.Join(json.NewEncoder(draft).Encode(value), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), filepath.Join(p.folder, name))
}
