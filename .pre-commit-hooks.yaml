- id: ponder-verify
  name: ponder verify
  description: Holds a commit to the decisions that its repository has recorded. It calls no model.
  entry: ponder verify --no-model --base HEAD
  language: golang
  pass_filenames: false
  always_run: true # Otherwise a commit that only deletes files would be skipped.
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0
