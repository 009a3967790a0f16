# shellcheck shell=bash
# What the test cluster's scripts and the scenarios share. It moves to the repository's root.

cd "$(dirname "${BASH_SOURCE[0]}")/../.." || exit
VERSION=$(sed -n 's|^  <version>\(.*\)</version>|\1|p' pom.xml)

# Never the user's own kubeconfig: the scenarios kill pods and delete namespaces.
export KUBECONFIG=$PWD/target/kubeconfig
export PATH=$PATH:${MILLRACE_CACHE:-~/.cache/millrace}/tools/bin

has_docker() { docker info >/dev/null 2>&1; }

image() { echo "localhost/millrace/$1:$VERSION"; }
