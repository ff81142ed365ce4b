"""Real software on Tenure. `make test-ecosystem` installs it and runs these tests."""
