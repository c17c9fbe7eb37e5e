- uses: actions/cache/save@v5
  if: steps.cache.outputs.cache-hit != 'true' && steps.source.outputs.id != ''
  with:
    path: ${{ runner.temp }}/guard/bin
    key: ${{ steps.source.outputs.key }}
