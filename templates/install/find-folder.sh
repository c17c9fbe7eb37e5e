# The target branch's copy is built, so that a change cannot alter the guard that judges it.
git -C "$work/source" fetch -q --depth=1 --filter=blob:none origin "refs/heads/${GUARD_REV#refs/heads/}" || exit 75
id=
if git -C "$work/source" rev-parse -q --verify "FETCH_HEAD:$GUARD_SOURCE/cmd/guard" >/dev/null; then
  id=$(git -C "$work/source" rev-parse "FETCH_HEAD:$GUARD_SOURCE")
else
  echo "First adoption: $GUARD_REV has no guard in $GUARD_SOURCE yet, so this change's own copy judges it."
fi
