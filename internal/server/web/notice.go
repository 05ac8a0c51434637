package web

import (
	"crypto/rand"
	"errors"
	"slices"
	"sync"

	"github.com/replenish/replenish/internal/worklist"
)

// notice is what an action has to say, shown once on the page that follows it.
type notice struct {
	Done string
	// Refused has a sentence for each thing that was not done.
	Refused []string

	// acted and questioned name rows and takes as the form did.
	acted, questioned []string
	draft             draft
	key               string
}

// refuse notes why something was not done, unless that is a failure, which it returns.
func (n *notice) refuse(why error, key string) error {
	field, typed := errors.AsType[mistyped](why)
	if !typed && !worklist.Refused(why) {
		return why
	}
	if n.Refused = append(n.Refused, why.Error()); field.questioned {
		n.questioned = append(n.questioned, key)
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
