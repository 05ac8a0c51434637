package ledger

import (
	"iter"
	"sync"
)

// rowsAtOnce is how many rows pass from one core to another at a time.
const rowsAtOnce = 256

// Ahead begins to read rows on another core, and keeps up to about so many ready for the caller, who must
// call stop and may go through them once.
func Ahead[T any](rows iter.Seq2[T, error], most int) (_ iter.Seq2[T, error], stop func()) {
	chunks, stopped := make(chan []T, most/rowsAtOnce), make(chan struct{})
	var failure error
	var panicked any
	go func() {
		defer close(chunks)
		defer func() { panicked = recover() }() // a server survives a panic only in the request's own goroutine
		var chunk []T
		for row, err := range rows {
			if failure = err; err != nil {
				break
			}
			if chunk = append(chunk, row); len(chunk) < rowsAtOnce {
				continue
			}
			select {
			case chunks <- chunk:
				chunk = make([]T, 0, rowsAtOnce)
			case <-stopped:
				return
			}
		}
		chunks <- chunk
	}()
	stop = sync.OnceFunc(func() {
		close(stopped)
		for range chunks {
			continue // until the reader has ended
		}
		if panicked != nil {
			panic(panicked)
		}
	})
	return func(yield func(T, error) bool) {
		for chunk := range chunks {
			for i := range chunk {
				if !yield(chunk[i], nil) {
					return
				}
			}
		}
		if stop(); failure != nil {
			yield(*new(T), failure)
		}
	}, stop
}
