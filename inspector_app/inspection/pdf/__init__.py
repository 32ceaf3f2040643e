"""PDF output: the only code outside the window that uses Qt."""
