name: hugskill check
description: Check a pull request to a hugskill hub against its base, with no secrets.
inputs:
  path:
    description: The hub's checkout.
    default: .
  check:
    description: With `false`, hugskill is only installed and put on PATH.
    default: "true"
  results:
    description: A folder outside the checkout, with what this workflow's shards of agent replay wrote.
    default: ""
outputs:
  verdict:
    description: pass, fail or inconclusive. Only a pass lets the step succeed.
    value: ${{ steps.check.outputs.verdict }}
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.12"
        update-environment: false
    # Python runs isolated and outside the checkout, where a pull request could have put a module.
    - name: Install hugskill
      shell: bash
      working-directory: ${{ runner.temp }}
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -I -m venv hugskill
        hugskill/bin/python -I -m pip install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"
        mkdir -p hugskill/path && ln -sf "$PWD/hugskill/bin/hugskill" hugskill/path/
        echo "$PWD/hugskill/path" >> "$GITHUB_PATH"
    # Only on a runner that is thrown away. Ubuntu's AppArmor otherwise keeps bubblewrap from making namespaces.
    - name: Install the sandbox
      if: runner.environment == 'github-hosted' && runner.os == 'Linux'
      shell: bash
      run: |
        sudo apt-get update -qq && sudo apt-get install -qq -y bubblewrap
        sudo sysctl -qe -w kernel.apparmor_restrict_unprivileged_userns=0
    - name: Check
      id: check
      if: inputs.check != 'false'
      shell: bash
      env:
        HUGSKILL_HUB: ${{ inputs.path }}
        RESULTS: ${{ inputs.results }}
      run: hugskill ci ${RESULTS:+--results "$RESULTS"}
