"""The columns of the arrays that `sums_kernel` updates. Symbols are those of docs/validity.md."""

# Arms, pairs and weighted arms begin with the sums that a boundary needs: v, k⁻ and k⁺.
SQUARES, NEGATIVE_CUBES, POSITIVE_CUBES = range(3)

# An arm, with g = 1: its reward sum and row count.
TOTAL, COUNT = 3, 4
ARM_COLUMN_COUNT = 5

# A pair, as the later arm minus the earlier one: S in TOTAL, then H, and D = 4 (q − ½).
OVERLAP, IMBALANCE = 4, 5
PAIR_COLUMN_COUNT = 6

# An arm, with g = π₀ / π and the segment's centre: Σ ξ in TOTAL. It has a pair's columns.

# A segment. Its reward sum and row count are in TOTAL and COUNT.
ARM_COUNT, WARM_UP_ARM_COUNT, ROWS_SINCE_SECOND_ARM = range(3)
SEGMENT_COLUMN_COUNT = 5

WARM_UP_ROW_COUNT = 20
MAX_ALL_PAIRS_ARM_COUNT = 64  # in a larger segment, only pairs with a reference arm are tracked
