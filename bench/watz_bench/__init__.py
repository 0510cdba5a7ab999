"""The benchmarks behind `watz bench`."""
