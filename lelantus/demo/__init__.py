"""The demo: generated footage, simulated participants and their analysis."""
