// Package standin fills in USER and HOME while the program starts. It imports so little that Go
// initialises it before os/user, and so before any library can ask who the user is.
package standin

import "os"

var filled = fill(map[string]string{"USER": "unknown", "HOME": "/nonexistent"})

func fill(standIns map[string]string) (names []string) {
	for name, value := range standIns {
		if os.Getenv(name) == "" && os.Setenv(name, value) == nil {
			names = append(names, name)
		}
	}
	return names
}

// Remove takes the stand-ins out again.
func Remove() {
	for _, name := range filled {
		_ = os.Unsetenv(name)
	}
}
