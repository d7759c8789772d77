name: drift

on:
  schedule:
    - cron: "17 4 1 * *" # monthly
  workflow_dispatch:

permissions:
  contents: read

jobs:
  drift:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/install
      - run: make lint
      - name: Report on the newest libraries
        shell: bash # with pipefail, so that a change fails the job
        env:
          PIP_EXTRA_INDEX_URL: https://download.pytorch.org/whl/cpu
        run: make drift | tee "$GITHUB_STEP_SUMMARY"
