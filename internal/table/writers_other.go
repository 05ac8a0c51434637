//go:build !linux

package table

// openForWriting cannot tell on this system, which leaves the quiet period as the only guard.
func openForWriting(string) bool { return false }

func followWriters(string) {}
