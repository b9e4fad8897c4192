"""The sizes at which a keyed write changes its way of joining. None of them changes its result."""

# From here on, a few more Spark jobs pay if they spare a shuffle of the table.
LARGE_TABLE = 500_000
# A table of so few bytes is written anew in less time than it takes to plan a MERGE.
SLIGHT_BYTES = 8 << 20
# Past this, joining a batch's rows to their actions again costs less than holding them a second time.
SMALL_BATCH = 200_000
# So many keys can be sent to every executor.
FEW_KEYS = 500_000
# The share of a large table's stored rows that delete files may hide. Past it, a change rewrites the files instead.
HIDDEN_SHARE = 0.2
