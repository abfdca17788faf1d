projects:
- research
constraints:
- id: research-write-report.4488d4
  tool:
  - add_to_table
  when: has(args.company_id)
  after:
    tool:
    - verify_company
    where: has(prior.args.company_id) && prior.args.company_id == args.company_id
    latest: type(prior.result) == map && has(prior.result.verified) && prior.result.verified == true
  message: This call skips a checkpoint. All 5 successful sessions kept to it; 3 Runs that broke it failed.
  fix: 'Call `add_to_table` only when `verify_company` for the same `company_id` gave `verified`: `true`.'
  mode: warn
- id: research-write-report.0ee791
  tool:
  - draw_chart
  when: has(args.format) && type(args.format) == string && args.format == 'png'
  forbid: true
  message: '`draw_chart` fails here when `format` is `png`: `Error: reports cannot embed png`.'
  fix: 'Call `draw_chart` with `format` set to `svg`. This worked: `draw_chart(table_id="T-130", format="svg")`'
  mode: warn
