// Package version says which release this binary is.
package version

import "runtime/debug"

// release is set by make dist, with the linker's -X flag.
var release string

// String returns the release, else the module's version, else "dev".
func String() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "dev"
}
