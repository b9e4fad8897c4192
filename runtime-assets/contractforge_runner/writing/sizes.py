"""The row counts at which a keyed write changes its way of joining. None of them changes its result."""

# From here on, a few more Spark jobs pay if they spare a shuffle of the table.
LARGE_TABLE = 500_000
# Past this, joining a batch's rows to their actions again costs less than holding them a second time.
SMALL_BATCH = 2_000_000
# So many keys can be sent to every executor.
FEW_KEYS = 500_000
