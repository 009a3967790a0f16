# shellcheck shell=bash
# The kill test with one kill of each kind of pod.
victims=(driver executor operator)
source e2e/kill-test.sh
