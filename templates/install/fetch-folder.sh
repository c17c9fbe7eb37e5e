source=$PWD/$GUARD_SOURCE
if [ -n "$id" ]; then
  source=$work/source
  git -C "$source" read-tree -u --reset "$id" || exit 75
fi
