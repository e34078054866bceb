# Copy to .github/workflows/affinity.yaml.
name: affinity
on: pull_request

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version: "1.26"
      - run: go install github.com/helm-affinity/helm-affinity@v0.1.0
      # Each finding becomes an annotation on its line in the pull request.
      - run: helm-affinity check . -o github
