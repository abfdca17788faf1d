name: industry-research
description: Research on companies, in which every risk is about a verified company and has a source.

concepts:
  Organisation:
    description: Any body that a report can be about.
  Company:
    parent: Organisation
    aliases: [firm, enterprise]
    bind:
      - {tool: [verify_company, query_risk], at: args}
    fields:
      company_id: {required: true}
    message: "The call must name its company: {detail}."
    fix: Give `company_id`.
  Source:
    description: A filing, a ruling or an article that a reader can look up.
    aliases: [citation]
  RiskEvent:
    aliases: [risk]
    bind:
      - {tool: write_report, at: "args.risk_events[]"}
  RiskLevel:
    id: IR-003
    aliases: [severity]
    values: [low, medium, high]
    bind:
      - {tool: write_report, at: "args.risk_events[].level"}
    mode: enforce
    message: "Each risk event has a level of low, medium or high: {detail}."
    fix: Set `level` to low, medium or high, in lowercase.

relations:
  - id: IR-002
    from: RiskEvent
    name: cites
    to: Source
    field: sources
    min: 1
    mode: enforce
    message: "Each risk event cites at least one source: {detail}."
    fix: List a source under `sources`, or leave the event out of the report.

constraints:
  - id: IR-001
    tool: query_risk
    after:
      tool: verify_company
      where: prior.args.company_id == args.company_id && prior.result.verified == true
    mode: enforce
    message: Risk may be queried only for a verified company.
    fix: Call verify_company for {args.company_id} first.

workflows:
  - id: IR-W1
    description: A report on companies
    goal: write_report
    high_risk: args.risk_events.exists(event, event.level == 'high')
    review: committee
    committee_size: 2
    message: A report with a high risk goes to a committee.
    fix: Do not lower the level to get round this.

examples:
  - name: a verified company
    history: &verified
      - {tool: verify_company, args: {company_id: C-17}, result: {verified: true}}
    call: {tool: query_risk, args: {company_id: C-17}}
    expect: allow
  - name: another company than the one verified
    history: *verified
    call: {tool: query_risk, args: {company_id: C-42}}
    expect: deny
    rule: IR-001
  - name: a company that failed verification
    history:
      - {tool: verify_company, args: {company_id: C-17}, result: '{"verified": false}'}
    call: {tool: query_risk, args: {company_id: C-17}}
    expect: deny
    rule: IR-001
  - name: a sourced report
    call: {tool: write_report, args: {risk_events: [{level: low, sources: [annual report]}]}}
    expect: allow
  - name: a risk with no source
    call: {tool: write_report, args: {risk_events: [{level: low, sources: [annual report]}, {level: medium, sources: []}]}}
    expect: deny
    rule: IR-002
  - name: a level that does not exist
    call: {tool: write_report, args: {risk_events: [{level: severe, sources: [court ruling]}]}}
    expect: deny
    rule: IR-003
  - name: a high risk
    call: {tool: write_report, args: {risk_events: [{level: high, sources: [court ruling]}]}}
    expect: review
    rule: IR-W1
