package forge

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/hashicorp/go-retryablehttp"
)

var (
	// ErrUnavailable marks a failed API call. Trying again may help.
	ErrUnavailable = errors.New("could not ask")
	// ErrRefused means that the server does not let a job's own token read requests. Trying again would not help.
	ErrRefused = errors.New("the job's token is refused")
)

// unavailable wraps the failure of an API call, whose answer may echo the token.
func unavailable(forge Name, token string, err error) error {
	if err == nil {
		return nil
	}
	cause := strings.Join(strings.Fields(strings.ReplaceAll(err.Error(), token, "***")), " ")
	return fmt.Errorf("%w %s about the request (%.300s): run the job again, and check what its token may read", ErrUnavailable, forge, cause)
}

const (
	requestTimeout = 30 * time.Second
	// longestWait is the longest pause for a rate limit that is worth holding a job for.
	longestWait = 30 * time.Second
)

// httpClient retries what may pass, and never leaves the server that it was sent to.
// With nil roots it trusts the system's.
func httpClient(roots *x509.CertPool) *http.Client {
	client := retryablehttp.NewClient()
	client.HTTPClient.Transport.(*http.Transport).TLSClientConfig = &tls.Config{RootCAs: roots}
	client.Logger = nil
	client.RetryMax, client.RetryWaitMin = 2, 100*time.Millisecond
	client.ErrorHandler = retryablehttp.PassthroughErrorHandler
	client.CheckRetry = func(ctx context.Context, answer *http.Response, err error) (bool, error) {
		if wait, ok := retryAfter(answer); ok {
			return wait <= longestWait, ctx.Err()
		}
		if answer != nil && answer.Request.Method == http.MethodPost { // It may have been done all the same.
			return false, ctx.Err()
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

// rootsWith returns the system's certificate authorities and those in a PEM file, or nil if none is named.
func rootsWith(file string) (*x509.CertPool, error) {
	if file == "" {
		return nil, nil
	}
	pem, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	roots, err := x509.SystemCertPool()
	if err != nil { // A bare image has none.
		roots = x509.NewCertPool()
	}
	if !roots.AppendCertsFromPEM(pem) {
		return nil, fmt.Errorf("%s holds no PEM certificate", file)
	}
	return roots, nil
}

// retryAfter reads the pause that a refusal asks for. GitHub also asks with status 403.
func retryAfter(answer *http.Response) (time.Duration, bool) {
	if answer == nil || answer.StatusCode < http.StatusBadRequest {
		return 0, false
	}
	seconds, err := strconv.Atoi(answer.Header.Get("Retry-After"))
	return time.Duration(seconds) * time.Second, err == nil
}
