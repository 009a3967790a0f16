# shellcheck shell=bash
# Takes the README's code, so that tests run it as it is written.

# readme LANGUAGE NUMBER: that block of code.
readme() {
  awk -v fence="\`\`\`$1" -v wanted="$2" '
    inside && $0 == "```" {exit}
    inside {print}
    $0 == fence && ++seen == wanted {inside = 1}
    END {exit !inside}' README.md
}

# What the view of the README must hold, worked out without Spark: each sku with its units.
expected_sales() {
  sed -nE 's/.*"order_id":"[^"]*".*"sku":"([^"]*)","quantity":(-?[0-9]+).*/\1 \2/p' examples/retail/data/web/*.json |
    awk '{units[$1] += $2} END {for (sku in units) print sku, units[sku]}' | sort
}

# The same, from the table that `millrace sql` prints.
shown_sales() { tr -d '|' | awk '$1 ~ /^[A-Z]+-[0-9]+$/ {print $1, $2}' | sort; }
