"""What all the other packages use: errors, the error log, progress reports and threads."""
