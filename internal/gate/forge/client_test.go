package forge

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
)

func TestClientRetriesOnlyWhatMayPass(t *testing.T) {
	var leaks atomic.Int32
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { leaks.Add(1) }))
	defer other.Close()
	for _, tt := range []struct {
		name, method  string
		status        int // of the first answer; later ones are 200
		header, value string
		wantCalls     int32
		wantOK        bool
	}{
		{"a server's error", "GET", 502, "", "", 2, true},
		{"one after a write that may have happened", "POST", 502, "", "", 1, false},
		{"a refusal", "GET", 403, "", "", 1, false},
		{"a short rate limit", "POST", 403, "Retry-After", "0", 2, true},
		{"a long one", "GET", 429, "Retry-After", "3600", 1, false},
		{"a redirect within the server", "GET", 302, "Location", "/moved", 2, true},
		{"one to another server", "POST", 307, "Location", other.URL, 1, false},
	} {
		t.Run(tt.name, func(t *testing.T) {
			var calls atomic.Int32
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				if calls.Add(1) == 1 {
					w.Header().Set(tt.header, tt.value)
					w.WriteHeader(tt.status)
				}
			}))
			defer server.Close()
			request, err := http.NewRequestWithContext(t.Context(), tt.method, server.URL, nil)
			if err != nil {
				t.Fatal(err)
			}
			answer, err := httpClient(nil).Do(request)
			if err == nil {
				_ = answer.Body.Close()
			}
			if isOK := err == nil && answer.StatusCode == http.StatusOK; isOK != tt.wantOK || calls.Load() != tt.wantCalls {
				t.Errorf("after %d calls, got %v, %v", calls.Load(), answer, err)
			}
		})
	}
	if leaks.Load() > 0 {
		t.Error("the other server was called")
	}
}

func TestAFailureNeverShowsTheToken(t *testing.T) {
	err := unavailable(GitLab, "s3cret", errors.New("401:\nbad token s3cret"+strings.Repeat("x", 1000)))
	if text := err.Error(); !errors.Is(err, ErrUnavailable) || !strings.Contains(text, "401: bad token ***") || len(text) > 500 {
		t.Errorf("got %s", text)
	}
}
