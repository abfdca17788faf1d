lessons:
- kind: workflow
  project: research
  summary: 'The default play: `collect-filings`, then `research-write-report`, then `committee-review`'
  steps:
  - ['skill:collect-filings']
  - ['skill:research-write-report']
  - ['skill:committee-review']
  goal: ['skill:committee-review']
  learned_from: [case-e1efa5fd8be3, case-45309aa8dc91, case-746841b5b96a, case-67e307e27208]
