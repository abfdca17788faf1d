format: 2

# `learn` opens the best few Proposals, and grows no Skill beyond this many lines.
max_open_proposals: 8
max_skill_lines: 200

# In a project with more Cases, lessons are drawn from a sample of this size.
max_cases: 600

# Private Cases are kept for good, unless this is set. Older ones are then purged in every clone. Notes stay.
# keep_cases_days: 180

# The thresholds of the evidence rules, at their defaults.
evidence:
  min_sessions: 3
  max_false_flags: 0.1
  max_stopped_runs: 0.05

# What the hooks add to a prompt, in tokens, and what becomes of a call that they cannot judge.
hooks:
  budget: 600
  on_fault: auto

# With `pull_requests`, decisions are made on GitHub, as a protected branch needs.
# With `separate_approver`, nobody approves a Proposal that they have committed on.
review:
  pull_requests: false
  separate_approver: false

# A Run with no recorded outcome is a success if its project's check passed after its last edit.
# projects:
#   shop:
#     check: make test
