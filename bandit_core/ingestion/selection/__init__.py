"""Select the rows that are observations: one for each unit, in the included arms."""
