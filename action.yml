name: Ponder verify
description: Holds a pull request to the decisions that its repository has recorded. docs/ci.md is the manual.

inputs:
  api-key:
    description: The key of the model's provider. With none, only code and the checks decide.
    default: ""
  model:
    description: The judge, as PROVIDER/NAME. It is needed with a key, and is not used without one.
    default: ""
  exec:
    description: If true, the clauses' checks are run. They are the pull request's own code.
    default: "false"
  accept-label:
    description: The label with which a maintainer accepts weakened clauses and tests. If it is empty, none does.
    default: ponder-accept-edits
  token:
    description: The token with which to ask GitHub whether the person who set that label may write to the repository.
    default: ${{ github.token }}
  path:
    description: The folder in which the pull request is checked out.
    default: .

# Values reach the script as variables, never as a part of its text. Each step gets only the secret that it needs.
runs:
  using: composite
  steps:
    - id: prepare
      name: Find the base and the label
      shell: bash
      working-directory: ${{ inputs.path }}
      env:
        INPUT_ACCEPT_LABEL: ${{ inputs.accept-label }}
        INPUT_TOKEN: ${{ inputs.token }}
      run: bash "$GITHUB_ACTION_PATH/deploy/action.sh" prepare

    - id: build
      name: Build Ponder
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/deploy/action.sh" build

    - id: verify
      name: Verify the change
      shell: bash
      working-directory: ${{ inputs.path }}
      env:
        INPUT_API_KEY: ${{ inputs.api-key }}
        INPUT_MODEL: ${{ inputs.model }}
        INPUT_EXEC: ${{ inputs.exec }}
        VERIFY_PROGRAM: ${{ steps.build.outputs.program }}
        VERIFY_BASE: ${{ steps.prepare.outputs.base }}
        VERIFY_ACCEPT_EDITS: ${{ steps.prepare.outputs.accept-edits }}
      run: bash "$GITHUB_ACTION_PATH/deploy/action.sh" verify
