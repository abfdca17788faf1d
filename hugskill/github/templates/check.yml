# Checks each pull request against the base. Require the status `hugskill` in the branch's protection.
name: hugskill check
on:
  pull_request:
    # `edited` is sent when the base branch is changed.
    types: [opened, synchronize, reopened, edited]
  merge_group:
permissions:
  contents: read
jobs:
  hugskill:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: your_org/hugskill@main
