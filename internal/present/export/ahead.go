package export

import "iter"

// rowsAhead is how many rows pass from one core to the other at a time.
const rowsAhead = 256

// ahead reads rows on another core while the caller writes those before them.
func ahead[T any](rows iter.Seq2[T, error]) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		chunks, stopped := make(chan []T, 4), make(chan struct{})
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
				if chunk = append(chunk, row); len(chunk) < rowsAhead {
					continue
				}
				select {
				case chunks <- chunk:
					chunk = make([]T, 0, rowsAhead)
				case <-stopped:
					return
				}
			}
			chunks <- chunk
		}()
		defer func() {
			close(stopped)
			for range chunks {
				continue // until the reader has ended
			}
			if panicked != nil {
				panic(panicked)
			}
		}()
		for chunk := range chunks {
			for i := range chunk {
				if !yield(chunk[i], nil) {
					return
				}
			}
		}
		if failure != nil {
			yield(*new(T), failure)
		}
	}
}
