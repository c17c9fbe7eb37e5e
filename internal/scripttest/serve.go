package scripttest

import (
	"bufio"
	"cmp"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

// serve starts a forge's API for the token "secret". A call to /a/b is
// answered from the file a/b.json, a later page from a/b.PAGE.json, and the first
// call alone from a/b.once.json if there is one. A file that starts with "HTTP/"
// has a status and headers too. Variables are replaced. $OTHER is a second server, which
// creates the file "leaked" if anything calls it.
func serve(ts *testscript.TestScript, _ bool, args []string) {
	dir, leaked := ts.MkAbs(args[0]), filepath.Join(ts.Getenv("WORK"), "leaked")
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		_ = os.WriteFile(leaked, nil, 0o644)
	}))
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer secret" && cmp.Or(r.Header.Get("Private-Token"), r.Header.Get("Job-Token")) != "secret" {
			http.Error(w, `{"message": "Bad credentials"}`, http.StatusUnauthorized)
			return
		}
		name := filepath.Join(dir, filepath.FromSlash(r.URL.Path))
		if page := cmp.Or(r.FormValue("page"), r.FormValue("after")); page != "" {
			name += "." + page
		}
		data, err := os.ReadFile(name + ".once.json")
		if err == nil {
			err = os.Remove(name + ".once.json")
		} else {
			data, err = os.ReadFile(name + ".json")
		}
		if err != nil {
			http.Error(w, `{"message": "Not Found"}`, http.StatusNotFound)
			return
		}
		text := os.Expand(string(data), ts.Getenv)
		if !strings.HasPrefix(text, "HTTP/") {
			text = "HTTP/1.1 200 OK\n\n" + text
		}
		answer, err := http.ReadResponse(bufio.NewReader(strings.NewReader(text)), r)
		if err != nil {
			http.Error(w, err.Error(), http.StatusTeapot)
			return
		}
		maps.Copy(w.Header(), answer.Header)
		w.WriteHeader(answer.StatusCode)
		_, _ = io.Copy(w, answer.Body)
	}))
	ts.Defer(api.Close)
	ts.Defer(other.Close)
	ts.Setenv("API", api.URL)
	ts.Setenv("OTHER", other.URL)
}
