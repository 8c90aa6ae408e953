"""Files for people outside the program: tables, heatmaps and self-contained pages."""
