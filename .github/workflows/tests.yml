# The public runs and the model file are not in the repository, so the tests that need them skip here.
name: tests
on:
  pull_request:
  push:
    branches: [main]
permissions:
  contents: read
jobs:
  tests:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    strategy:
      matrix:
        python: ["3.11", "3.14"]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - uses: mamba-org/setup-micromamba@v2
      # Ubuntu's chromium package is a snap, so it is left out.
      - run: |
          sudo sysctl -qe -w kernel.apparmor_restrict_unprivileged_userns=0
          HUGSKILL_PACKAGES="bubblewrap openssh-server" .ci/programs
      - run: make lint
      - run: env -u CI make test
      - if: matrix.python == '3.11'
        run: env -u CI make test-lowest TESTS=@.ci/version-tests.txt
