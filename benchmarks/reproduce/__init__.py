"""Reproduce the experiments of Changpinyo, Liu and Sha (2013), for docs/results.md."""
