"""Runs students' cells in confined children of a warm parent. Never imports `checks` or `solutions`."""
