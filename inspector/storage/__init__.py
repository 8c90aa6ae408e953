"""The project folder, and all SQL. The format is described in docs/files.md."""
