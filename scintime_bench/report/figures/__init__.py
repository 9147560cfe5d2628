"""The report's figures, drawn with Matplotlib's objects and saved as PDF and PNG."""
