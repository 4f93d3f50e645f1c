"""Code that the lit tests, the oracle and the benchmark share."""
