# Fails when this machine moves bytes more slowly than its baseline did.
# Copy it to .github/workflows/. It needs a runner of its own, with bytepath on the PATH.
#
# The baseline is a survey committed as bandwidth-baseline/. This workflow cannot write to the
# repository, so the baseline never advances by itself, and small losses add up until they fail.
# To set or move it, commit the artifact of a run that you accept.
#
# Each nightly survey is also kept on the runner, in ~/bandwidth-history/. From those, `bytepath
# history` says since when a benchmark is slower, and what else changed then.
name: Bandwidth

on:
  pull_request:
  workflow_dispatch:
  schedule:
    - cron: "17 3 * * *"

permissions:
  contents: read

env:
  # These rows depend most on the clock rate and on other work, so they would only add noise.
  CACHE_ROWS: ^cache/

jobs:
  compare:
    # A fork's code must not run on your own hardware. This skips honest forks; to keep out the
    # others, require approval for outside contributors in the repository's settings.
    if: github.event_name != 'pull_request' || github.event.pull_request.head.repo.full_name == github.repository
    runs-on: [self-hosted, linux]
    timeout-minutes: 45
    defaults:
      run:
        shell: bash # with pipefail, so that tee does not hide the status of compare
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false

      # Apply the change under test here: a driver, a container image, a setting.

      - name: Measure
        run: |
          bytepath survey --runs 5 --exclude "$CACHE_ROWS" --tag "commit=$GITHUB_SHA" --out bandwidth

      - name: Compare with the baseline
        if: ${{ !cancelled() }}
        run: |
          bytepath compare bandwidth-baseline bandwidth --threshold 5% --exclude "$CACHE_ROWS" \
            --format markdown | tee -a "$GITHUB_STEP_SUMMARY"

      # A pull request's change may never be merged, so it stays out of the history.
      - name: Add to the history, and look for steps
        if: ${{ !cancelled() && github.event_name == 'schedule' }}
        run: |
          history="$HOME/bandwidth-history/$GITHUB_REPOSITORY"
          mkdir -p "$history"
          cp -r bandwidth "$history/$GITHUB_RUN_ID-$GITHUB_RUN_ATTEMPT"
          # To accept a drop, add --since with its date, or with the end of a drift.
          bytepath history "$history" --last 365 --format markdown | tee -a "$GITHUB_STEP_SUMMARY"

      - name: Keep the survey
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: bandwidth
          path: bandwidth
