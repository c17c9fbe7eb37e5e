package forge

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/hashicorp/go-retryablehttp"
)

// ErrUnavailable marks a failed API call. Trying again may help.
var ErrUnavailable = errors.New("could not ask")

// unavailable wraps the failure of an API call, whose answer may echo the token.
func unavailable(forge Name, token string, err error) error {
	cause := strings.Join(strings.Fields(strings.ReplaceAll(err.Error(), token, "***")), " ")
	return fmt.Errorf("%w %s about the approval (%.300s): run the job again, and check what its token may read", ErrUnavailable, forge, cause)
}

const (
	requestTimeout = 30 * time.Second
	// longestWait is the longest pause for a rate limit that is worth holding a job for.
	longestWait = 30 * time.Second
)

// httpClient retries what may pass, and never leaves the server that it was sent to.
func httpClient() *http.Client {
	client := retryablehttp.NewClient()
	client.Logger = nil
	client.RetryMax, client.RetryWaitMin = 2, 100*time.Millisecond
	client.ErrorHandler = retryablehttp.PassthroughErrorHandler
	client.CheckRetry = func(ctx context.Context, answer *http.Response, err error) (bool, error) {
		if wait, ok := retryAfter(answer); ok {
			return wait <= longestWait, ctx.Err()
		}
		return retryablehttp.DefaultRetryPolicy(ctx, answer, err)
	}
	client.Backoff = func(least, most time.Duration, attempt int, answer *http.Response) time.Duration {
		if wait, ok := retryAfter(answer); ok {
			return wait
		}
		return retryablehttp.DefaultBackoff(least, most, attempt, nil)
	}
	client.HTTPClient.Timeout = requestTimeout
	// net/http would pass GitLab's token header on to any host.
	client.HTTPClient.CheckRedirect = func(next *http.Request, via []*http.Request) error {
		if first := via[0].URL; next.URL.Scheme != first.Scheme || next.URL.Host != first.Host || len(via) > 5 {
			return errors.New("refused to follow the redirect")
		}
		return nil
	}
	return client.StandardClient()
}

// retryAfter reads the pause that a refusal asks for. GitHub also asks with status 403.
func retryAfter(answer *http.Response) (time.Duration, bool) {
	if answer == nil || answer.StatusCode < http.StatusBadRequest {
		return 0, false
	}
	seconds, err := strconv.Atoi(answer.Header.Get("Retry-After"))
	return time.Duration(seconds) * time.Second, err == nil
}
