"""What every other part of the engine builds on: byte sources, jobs, problems and limits."""
