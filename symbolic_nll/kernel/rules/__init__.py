"""The rules, one subject to a file. Each works on normal forms under the facts of one case."""
