name: Release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read
jobs:
  checks:
    uses: ./.github/workflows/checks.yaml
  full:
    runs-on: ubuntu-24.04
    timeout-minutes: 180
    strategy:
      fail-fast: false
      matrix:
        targets: [test-full, cluster-up e2e-full, cluster-up e2e-faults]
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/tools
      - run: make ${{ matrix.targets }}
  publish:
    needs: [checks, full]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
      packages: write
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/tools
      - name: Publish the images, the chart and the tarball
        env:
          GH_TOKEN: ${{ github.token }}
          # A repository variable: the host of the container registry that takes this repository's token.
          REGISTRY: ${{ vars.REGISTRY }}
        run: |
          version=${GITHUB_REF_NAME#v}
          prefix=${REGISTRY:?set the repository variable REGISTRY}/${GITHUB_REPOSITORY,,}
          make build images chart "IMAGES=$prefix"
          test -e "target/millrace-$version.tar.gz" || { echo "The tag is not the version in pom.xml." >&2; exit 1; }
          docker login "$REGISTRY" --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
          helm registry login "$REGISTRY" --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
          for name in operator runner; do
            docker tag "localhost/millrace/$name:$version" "$prefix/$name:$version"
            docker push "$prefix/$name:$version"
          done
          helm push "target/millrace-$version.tgz" "oci://$prefix/charts"
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes "target/millrace-$version".{tar.gz,tgz}
