"""Speed and memory measurements, each as a ratio to a peer in the same run."""
