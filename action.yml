name: roadmap check
description: Check that what a Markdown roadmap calls done is proven, and that its line references still hold
branding: {icon: check-square, color: green}

inputs:
  args:
    description: The arguments of `roadmap`, separated by spaces. Leave it empty to install only.
    default: check --format github
  working-directory:
    description: A folder of the repository to check
    default: .

runs:
  using: composite
  steps:
    - id: source
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        digest=$(find Cargo.toml Cargo.lock src templates -type f | LC_ALL=C sort | xargs cat | git hash-object --stdin)
        echo "digest=$digest" >> "$GITHUB_OUTPUT"
    - id: cache
      uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/roadmap
        key: roadmap-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.digest }}
    - if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      # From the action's folder, so that the checked repository's own toolchain file does not apply.
      run: cd "$GITHUB_ACTION_PATH" && cargo install --locked --path . --root "$RUNNER_TEMP/roadmap"
    - shell: bash
      run: echo "$RUNNER_TEMP/roadmap/bin" >> "$GITHUB_PATH"
    - if: inputs.args != ''
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        ARGS: ${{ inputs.args }}
      run: |
        read -ra words <<< "$ARGS"
        roadmap "${words[@]}"
