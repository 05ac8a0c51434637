package web

import (
	"crypto/rand"
	"errors"
	"net/url"
	"slices"
	"sync"
	"time"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/present"
	"github.com/replenish/replenish/internal/worklist"
)

// notice is what an action has to say, shown once on the page that follows it.
type notice struct {
	Done string
	// Remarks are what the planner may not have known. Refused has a sentence for each thing that was not done.
	Remarks, Refused []string
	// Undo is the action that was done, if it can be undone, and From the page that it was done on.
	Undo ledger.ActionID
	From string

	// next is the page to go on to, if it is not the one that the form was on.
	next string
	// acted and questioned name rows and takes as the form did.
	acted, questioned []string
	draft             draft
	levels            url.Values
	key               string
}

// refuse notes why something was not done, unless that is a failure, which it returns.
func (n *notice) refuse(why error, key string) error {
	field, typed := errors.AsType[mistyped](why)
	if !typed && !worklist.Refused(why) {
		return why
	}
	if n.Refused = append(n.Refused, reworded(why.Error())); field.questioned {
		n.questioned = append(n.questioned, key)
	}
	return nil
}

// report notes what came of an action. Keys name its rows as the form did, if it has any.
func (n *notice) report(result worklist.Result, err error, keys []string, zone *time.Location) error {
	if err != nil {
		return n.refuse(err, "")
	}
	done := result.Done()
	if done > 0 {
		result.What = deedWords(result.What)
		n.Done = reworded(present.ResultWords(result, zone))
	}
	for i, receipt := range result.Receipts {
		if receipt.Refusal != nil {
			n.Refused = append(n.Refused, reworded(receipt.Refusal.Error()))
			continue
		}
		if n.Undo = receipt.Action; keys != nil {
			n.acted = append(n.acted, keys[i])
		}
		if done == 1 && receipt.Did != ledger.Undid {
			n.Done = reworded(present.Done(receipt, zone))
		} else if receipt.Remark != "" {
			n.Remarks = append(n.Remarks, receipt.Entry.Item.String()+": "+receipt.Remark)
		}
	}
	return nil
}

const (
	noticeParameter = "notice"
	maxNotices      = 100
)

// notices wait on the server, so that a link cannot put words on the page.
type notices struct {
	mu      sync.Mutex
	waiting []notice
}

func (n *notices) put(said notice) (key string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	said.key = rand.Text()
	n.waiting = append(n.waiting[max(0, len(n.waiting)+1-maxNotices):], said)
	return said.key
}

func (n *notices) take(key string) *notice {
	n.mu.Lock()
	defer n.mu.Unlock()
	i := slices.IndexFunc(n.waiting, func(said notice) bool { return said.key == key })
	if i < 0 {
		return nil
	}
	said := n.waiting[i]
	n.waiting = slices.Delete(n.waiting, i, i+1)
	return &said
}
