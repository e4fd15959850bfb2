"""The paper's experiments: how much free text, and how many labelled questions, are enough."""
