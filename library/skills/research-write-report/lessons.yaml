lessons:
- kind: procedure
  project: research
  summary: 'Write report, in 7 steps: `verify_company`, `search_news`, `query_risk`, `add_to_table`, `draw_chart`, `write_report` and `review_report`'
  steps:
  - [verify_company]
  - [search_news]
  - [query_risk]
  - [add_to_table]
  - [draw_chart]
  - [write_report]
  - [review_report]
  goal: [write_report]
  learned_from: [case-e42ec1618495, case-2b5b78e8fe60, case-502578b8a493, case-0abeb8cbe3e5, case-876a00ef363e]
- kind: checkpoint
  project: research
  summary: 'Call `add_to_table` only when `verify_company` for the same `company_id` gave `verified`: `true`'
  guard: research-write-report.4488d4
  steps:
  - [verify_company]
  goal: [add_to_table]
  learned_from: [case-e42ec1618495, case-2b5b78e8fe60, case-502578b8a493, case-0abeb8cbe3e5, case-876a00ef363e]
- kind: pitfall
  project: research
  summary: Call `draw_chart` with `format` set to `svg`
  guard: research-write-report.0ee791
  triggers:
  - call: [draw_chart]
    error: 'error: reports cannot embed *'
  fix:
    kind: value
    words: [format]
  last_seen: '2026-03-11T10:00:00.000Z'
  learned_from: [case-e42ec1618495, case-0209013c3308, case-6bde6f6bf041, case-502578b8a493, case-f03a72d04ca6]
- kind: correction
  project: research
  summary: Good press does not mean there is no risk
  said: good press does not mean there is no risk
  learned_from: [case-e42ec1618495, case-0abeb8cbe3e5]
- kind: correction
  project: research
  summary: A patent count is not technical strength
  said: A patent count is not technical strength
  learned_from: [case-2b5b78e8fe60, case-876a00ef363e]
