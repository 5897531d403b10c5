"""The ridge update, the theorem's formulas and ellipsoid projections."""
