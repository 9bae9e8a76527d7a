"""Speed and accuracy against peers: python -m benchmarks NAME."""
