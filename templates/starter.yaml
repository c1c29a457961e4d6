# Settings for `roadmap`. Every key is optional; `roadmap schema` describes them all.

# All Markdown outside test, fixture and vendor folders is read. Criteria were found in {found}.
exclude: []

# Documents that record the past, whose line references are left alone.
# Changelogs, archives, dated files and closed roadmaps are frozen already.
frozen: []

# Each rule can be error, warning or off; `roadmap explain` lists them.
rules:
  prose-proof: warning

# Criteria that are accepted without proof.
# waivers:
#   - {criterion: EC-CORE-1, reason: "Needs real hardware", issue: "#212", until: 2030-01-01}
