"""Groups and pairs stored runs, and chooses the test."""
