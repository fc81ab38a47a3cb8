"""JRip: the RIPPER rule learner, as Weka behaves."""
