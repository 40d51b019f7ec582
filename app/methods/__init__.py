"""The methods paragraph and the references that go with a result."""
