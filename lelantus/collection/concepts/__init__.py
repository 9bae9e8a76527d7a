"""What shots show: the ready-made concepts, and those that users teach."""
