"""Times sca and its peers side by side. See docs/speed.md."""
