"""The marking schemes: one module an assignment. Students never receive this folder."""
