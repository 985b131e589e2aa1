"""The rules, one family a file. Each takes ballots or a tally, and returns a Consensus."""
