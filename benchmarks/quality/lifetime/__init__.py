"""Memory over time: capacity, corrections, coupling, the paper's ranking, and the cost of evolving."""
