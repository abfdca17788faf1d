# Runs a real agent on a pull request's evals when a maintainer adds the label `replay`.
# The agent holds your key and follows the pull request's text, so read that before you add the label.
# Set `agent` in hugskill.yaml. If it is `required`, require the status `hugskill-replay` in place of `hugskill`.
name: hugskill replay
on:
  pull_request:
    types: [opened, synchronize, reopened, edited, labeled]
permissions:
  contents: read
jobs:
  shard:
    if: github.event.action == 'labeled' && github.event.label.name == 'replay'
    runs-on: ubuntu-latest
    timeout-minutes: 180
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v5
      - uses: your_org/hugskill@main
        with:
          check: false
      - run: npm install --global @anthropic-ai/claude-code
        working-directory: ${{ runner.temp }}
      - env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
        run: hugskill ci --shard "$SHARD" --results "$RUNNER_TEMP/replay"
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: replay-${{ matrix.shard }}
          path: ${{ runner.temp }}/replay
  hugskill-replay:
    needs: shard
    # A skipped job would count as a pass.
    if: always()
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          pattern: replay-*
          path: ${{ runner.temp }}/replay
      - uses: your_org/hugskill@main
        with:
          results: ${{ runner.temp }}/replay
