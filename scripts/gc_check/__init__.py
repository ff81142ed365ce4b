"""The parts of scripts/check-gc."""
