"""What Java and Weka do that decides a result: random numbers, hashes and an unstable sort."""
