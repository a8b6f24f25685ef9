"""hpdl-run carries a job with checkpoints to its end. docs/internals/hpdl-run.md says how."""
