"""Speed, cost and quality, each as a ratio from one run. See docs/performance.md."""
