"""Files for people outside the program: tables and self-contained pages."""
