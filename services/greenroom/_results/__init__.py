"""What is made from a study's journal: report, analyst, exports, queries and backtest."""
