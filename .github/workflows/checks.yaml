name: Checks
on:
  pull_request:
  push:
    branches: [main]
  workflow_call:
permissions:
  contents: read
jobs:
  make:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        targets: [lint test test-integration, cluster-up e2e]
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/tools
      - run: make ${{ matrix.targets }}
