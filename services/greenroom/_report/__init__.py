"""A study's report and exports, all made from `study.db`."""
