# shellcheck shell=bash
# The kill test at length. KILLS says how many there are.
victims=()
for ((n = 0; n < ${KILLS:-30}; n++)); do
  case $((n % 4)) in 0) victims+=(driver) ;; 1) victims+=(executor) ;; *) victims+=(operator) ;; esac
done
source e2e/kill-test.sh
