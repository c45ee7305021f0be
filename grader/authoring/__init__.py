"""The instructor's side: writing, building and measuring assignments."""
