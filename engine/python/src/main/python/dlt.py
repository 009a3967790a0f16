"""The pipeline API under its older module name."""

from millrace.pipelines import *  # noqa: F403
from millrace.pipelines import table

# Unlike pipelines.create_table, this one is the decorator.
create_table = table  # type: ignore[assignment]
