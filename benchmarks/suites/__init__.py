"""The benchmark suites, one to a file."""
