"""Learners that are built on another learner."""
