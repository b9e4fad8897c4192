name: Pipeline

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

defaults:
  run:
    shell: bash # with pipefail, so that tee hides no failure

jobs:
  contracts:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: write # for the comment
    strategy:
      fail-fast: false
      matrix:
        environment: [dev, prod]
    env:
      KEY: ${{ matrix.environment }}
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # the diff reads the base commit
          persist-credentials: false
      - uses: actions/setup-node@v5
        with: { node-version: 26, cache: npm }
      - run: npm ci
      - name: Plan
        run: |
          npx contractforge-cdk plan project.yaml --environment-key "$KEY" \
            --format markdown | tee -a "$GITHUB_STEP_SUMMARY"
      - uses: actions/setup-java@v5
        with: { distribution: temurin, java-version: 17 }
      - uses: actions/setup-python@v6
        with: { python-version: "3.11" }
      - uses: actions/cache@v4
        with:
          path: ~/.cache/contractforge-cdk # Spark and its jars
          key: spark-${{ hashFiles('package-lock.json') }}
      - name: Check the columns, and run the contract tests
        run: |
          npx contractforge-cdk test project.yaml --environment-key "$KEY" \
            --format markdown | tee -a "$GITHUB_STEP_SUMMARY"
      - name: Compare the contracts
        if: ${{ !cancelled() }}
        env:
          BASE: ${{ github.event.pull_request.base.sha }}
        run: |
          npx contractforge-cdk diff --base "$BASE" project.yaml --environment-key "$KEY" \
            --fail-on-breaking --format markdown | tee -a "$GITHUB_STEP_SUMMARY" diff.md
      - name: Post the diff
        # A pull request from a fork gets a token that can't comment.
        if: >-
          !cancelled() && matrix.environment == 'prod' && hashFiles('diff.md') != '' &&
          github.event.pull_request.head.repo.full_name == github.repository
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: |
          # A comment holds 65,536 characters, and the summary has the rest.
          head -c 65000 diff.md > comment.md
          if [ -s comment.md ]; then
            gh pr comment "$NUMBER" --body-file comment.md --edit-last --create-if-none
          fi

  stack:
    needs: contracts
    # A pull request from a fork gets no OIDC token.
    if: github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-latest
    permissions:
      contents: read
      id-token: write
    steps:
      - uses: actions/checkout@v5
        with: { persist-credentials: false }
      - uses: actions/setup-node@v5
        with: { node-version: 26, cache: npm }
      - run: npm ci
      - uses: aws-actions/configure-aws-credentials@v5
        with:
          role-to-assume: ${{ vars.DIFF_ROLE_ARN }}
          aws-region: ${{ vars.AWS_REGION }}
      - name: Compare the template with production's
        run: npx cdk diff -c environment=prod --no-change-set

  dev:
    if: github.event_name == 'push'
    runs-on: ubuntu-latest
    environment: dev
    concurrency: deploy-dev
    permissions:
      contents: read
      id-token: write
    steps:
      - uses: actions/checkout@v5
        with: { persist-credentials: false }
      - uses: actions/setup-node@v5
        with: { node-version: 26, cache: npm }
      - run: npm ci
      - uses: aws-actions/configure-aws-credentials@v5
        with:
          role-to-assume: ${{ vars.DEPLOY_ROLE_ARN }}
          aws-region: ${{ vars.AWS_REGION }}
      - run: npx cdk deploy -c environment=dev --require-approval never

  prod:
    needs: dev
    runs-on: ubuntu-latest
    environment: prod
    concurrency: deploy-prod
    permissions:
      contents: read
      id-token: write
    steps:
      - uses: actions/checkout@v5
        with: { persist-credentials: false }
      - uses: actions/setup-node@v5
        with: { node-version: 26, cache: npm }
      - run: npm ci
      - uses: aws-actions/configure-aws-credentials@v5
        with:
          role-to-assume: ${{ vars.DEPLOY_ROLE_ARN }}
          aws-region: ${{ vars.AWS_REGION }}
      - run: npx cdk deploy -c environment=prod --require-approval never
