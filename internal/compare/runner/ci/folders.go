package ci

import (
	"path"
	"slices"
	"strings"
)

// root stands for the checkout's absolute path.
const root = "/checkout"

// resolve returns name, as seen from dir, as a path from the repository's root.
func resolve(dir, name string) string {
	if rest, ok := below(root, name); ok {
		return rest
	}
	if path.IsAbs(name) {
		return name
	}
	return path.Join(dir, name)
}

// below returns name as seen from dir, if dir holds it, or else name itself.
func below(dir, name string) (string, bool) {
	if rest, ok := strings.CutPrefix(name+"/", dir+"/"); ok && dir != "" {
		return path.Clean("./" + rest), true
	}
	return name, false
}

// locate resolves a path that a command names. It may lead through the folder that the job checked the repository out in.
func (sh *shell) locate(dir, name string) string {
	name = resolve(dir, name)
	if rest, ok := below(sh.checkout, name); ok && !sh.find(name).Exists() {
		return rest
	}
	return name
}

// home returns the folder whose files a command in dir gets. A recipe that
// leaves for an unknown folder most likely goes down, so it does not get the root's.
func (sh *shell) home(dir string) string {
	if sh.makeDir != "" && dir != sh.makeDir {
		return dir
	}
	return likely(dir)
}

// script returns the file that a command names. A script is not guessed to call itself.
func (sh *shell) script(name string) string {
	if guess := sh.locate(sh.home(sh.at.Dir), name); guess != sh.at.Path {
		return guess
	}
	return resolve(sh.at.Dir, name)
}

// likely takes the part of dir that is not known for the repository's root.
func likely(dir string) string {
	parts := strings.Split(dir, "/")
	for i, part := range slices.Backward(parts) {
		if strings.ContainsAny(part, "‹›") { // a mark may hold a slash
			return path.Join(append([]string{"."}, parts[i+1:]...)...)
		}
	}
	if path.IsAbs(dir) {
		return "."
	}
	return dir
}

// AtRoot returns a test command as it is if its folder, where that is not known, is the repository's root.
func (c *Command) AtRoot() *Command {
	if dir := likely(c.Dir); dir != c.Dir {
		rooted := *c
		rooted.Dir, rooted.Flags = dir, ParseFlags(c.Args, c.Env)
		rooted.Flags.resolvePackages(dir)
		return &rooted
	}
	return c
}
