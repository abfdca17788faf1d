# Runs the merged library's tests again, since the programs that its scripts call keep changing.
name: hugskill drift
on:
  schedule:
    - cron: "43 5 * * 1"
  workflow_dispatch:
permissions:
  contents: read
jobs:
  drift:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: your_org/hugskill@main
        with:
          check: false
      - run: |
          hugskill lint
          hugskill health
          hugskill evals
