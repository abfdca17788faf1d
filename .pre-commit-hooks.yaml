- id: hugskill-lint
  name: hugskill lint
  description: Lint a hub's Skills, packs and config.
  entry: hugskill lint
  language: python
  files: ^(library/(?!cases/)|ontology/|hugskill\.yaml$)
  pass_filenames: false
- id: hugskill-lint-skills
  name: hugskill lint (Skills)
  description: Lint the Skills that a commit changes, in any repository.
  entry: hugskill lint
  language: python
  files: (^|/)SKILL\.md$
  exclude: ^library/cases/
