// Package version tells the commands which release they are.
package version

import "runtime/debug"

// String returns the version that the go tool stamped into the binary.
func String() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
