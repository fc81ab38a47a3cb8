"""Tests of the adapted algorithms."""
