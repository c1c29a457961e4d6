# An edit to any file can make a citation elsewhere stale, so both hooks look at the whole repository.
- id: roadmap-fix
  name: roadmap fix
  description: Repair the line references whose code has moved
  entry: roadmap fix
  language: rust
  pass_filenames: false
  always_run: true
- id: roadmap-check
  name: roadmap check
  description: Find unproven ticks, broken dependencies and stale line references
  entry: roadmap check
  language: rust
  pass_filenames: false
  always_run: true
