package web

import (
	"crypto/rand"
	"slices"
	"sync"
)

// notice is what an action has to say, shown once on the page that follows it.
type notice struct {
	Done string
	// Refused has a sentence for each thing that was not done.
	Refused []string

	key string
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
