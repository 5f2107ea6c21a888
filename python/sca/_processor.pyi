"""Importing this refuses a processor that is too old for the package."""
