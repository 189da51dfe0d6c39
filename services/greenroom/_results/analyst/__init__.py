"""The agent that writes a report's prose and answers `greenroom ask`, from evidence alone."""
