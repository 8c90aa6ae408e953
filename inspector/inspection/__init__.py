"""From a capture to a result, by one recipe. Nothing here knows of a project or its database."""
