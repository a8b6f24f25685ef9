"""Turns the JSON of HPDL_PROFILE into a table, findings and a page."""
