package git

import "github.com/go-git/go-git/v5/plumbing"

// maxRecentBytes keeps memory flat over a large change or a long replay.
const maxRecentBytes = 4 << 20

// recentBlobs holds the files that git last gave, by id. It starts afresh when it is full.
type recentBlobs struct {
	byID map[string]object
	size int
}

// find returns the zero object for a name that is not the id of such a file.
func (r *recentBlobs) find(name string) object { return r.byID[name] }

func (r *recentBlobs) keep(answers []object) {
	if r.byID == nil || r.size > maxRecentBytes {
		r.byID, r.size = map[string]object{}, 0
	}
	for _, answer := range answers {
		if answer.kind == plumbing.BlobObject {
			r.byID[answer.id], r.size = answer, r.size+len(answer.id)+len(answer.Data)
		}
	}
}
