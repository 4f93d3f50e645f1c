"""Checks that the counts are right; docs/testing.md says against what."""
