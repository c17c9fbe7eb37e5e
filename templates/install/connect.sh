git init -q "$work/source"
git -C "$work/source" remote add origin "$url"
git -C "$work/source" config credential.helper '!f() { echo username=gitlab-ci-token; echo "password=$GUARD_SOURCE_TOKEN"; }; f'
