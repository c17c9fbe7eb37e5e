id=$GUARD_REV
if ! echo "$id" | grep -Eqx '[0-9a-f]{40}'; then
  refs=$(git -C "$work/source" ls-remote origin "$id") || { echo "Cannot reach guard's source, $url: see guard doctor." >&2; exit 75; }
  id=$(echo "$refs" | awk -v rev="$id" '$2 == rev || $2 == "refs/heads/" rev || $2 == "refs/tags/" rev { id = $1 } END { print id }')
  [ -n "$id" ] || { echo "Guard's source, $url, has no branch or tag $GUARD_REV." >&2; exit 2; }
fi
