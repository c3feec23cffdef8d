"""This tree beside the first release, each measure in one run."""
