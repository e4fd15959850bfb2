"""The shipped, versioned artifacts."""
