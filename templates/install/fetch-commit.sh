source=$work/source
git -C "$source" fetch -q --depth=1 origin "$id" || exit 75
git -C "$source" checkout -q FETCH_HEAD
