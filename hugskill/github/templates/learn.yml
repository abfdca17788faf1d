# Learns from the Cases that the team has published, and opens a pull request for each lesson that passes.
# Allow Actions to create pull requests, in the repository's settings. With the built-in token, GitHub does not
# start their checks by itself; a token in the secret HUGSKILL_TOKEN does.
name: hugskill learn
on:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:
permissions:
  contents: write
  pull-requests: write
concurrency: hugskill-learn
jobs:
  learn:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          token: ${{ secrets.HUGSKILL_TOKEN || github.token }}
      - uses: your_org/hugskill@main
        with:
          check: false
      - env:
          GH_TOKEN: ${{ secrets.HUGSKILL_TOKEN || github.token }}
        run: |
          git config user.name "github-actions[bot]"
          git config user.email "41898282+github-actions[bot]@users.noreply.github.com"
          hugskill sync
          hugskill learn
          hugskill pr --all --yes
