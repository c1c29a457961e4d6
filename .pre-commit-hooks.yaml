# An edit to any file can make a citation elsewhere stale, so both hooks look at the whole repository.
# Without `stages`, a hook runs at every stage that is installed, and a checkout would rewrite documents.
- id: roadmap-fix
  name: roadmap fix
  description: Repair the line references whose code has moved
  entry: roadmap fix
  language: rust
  pass_filenames: false
  always_run: true
  stages: [pre-commit, manual]
  minimum_pre_commit_version: 3.2.0
- id: roadmap-check
  name: roadmap check
  description: Find unproven ticks, broken dependencies and stale line references
  entry: roadmap check --staged
  language: rust
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: 3.2.0
