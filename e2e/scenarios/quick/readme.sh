# shellcheck shell=bash
# The README's SQL and its millrace commands, as they are written.
source e2e/scenario.sh
source e2e/readme.sh

readme sql 1 >"$scratch/shop.sql"
readme sh 2 | grep '^millrace' >"$scratch/commands"
ln -s "$PWD/examples" "$scratch/examples"

output=$(PATH=$PWD/target/millrace/bin:$PATH && cd "$scratch" && bash -e commands)
echo "$output"
expect "the view agrees with the files" "$(expected_sales)" "$(shown_sales <<<"$output")"
