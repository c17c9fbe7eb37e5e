work=$(mktemp -d)
case $url in "$CI_SERVER_URL"/*) export GUARD_SOURCE_TOKEN="${GUARD_SOURCE_TOKEN:-$CI_JOB_TOKEN}" ;; esac
CONNECT
[ -z "$CI_SERVER_TLS_CA_FILE" ] || git -C "$work/source" config "http.$CI_SERVER_URL.sslCAInfo" "$CI_SERVER_TLS_CA_FILE"
FIND
KEY
# GitLab unpacks the cache into the checkout, where a change could have put a guard of its own.
committed=$(git ls-files .guard-cache) || exit
bin=$PWD/.guard-cache/$key
if [ -n "$committed" ] || [ ! -x "$bin/guard" ]; then
  rm -rf .guard-cache
  mkdir .guard-cache
  echo '*' >.guard-cache/.gitignore
  [ -n "$id" ] || bin=$work/bin
  FETCH
  BUILD
fi
export PATH="$bin:$PATH"
