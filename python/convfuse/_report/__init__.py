"""`convfuse report`: rankings of verified runs, for the terminal, as a web page and as a chart."""
