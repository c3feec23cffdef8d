"""Tools for numeric work: sparse arrays, compiled kernels, threads and clusters."""
